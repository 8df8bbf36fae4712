// A watcher that tallies what happens between one read of mcycle and the next, so that any span
// that the program times is exactly a run of these intervals. Each is written as these lines:
//
//   pc ADDRESS CYCLES
//   ran ADDRESS EXECUTIONS
//   stall:CAUSE ADDRESS CYCLES
//   path FUNCTION RETURN...     the innermost first, each with the address that it returns to, or 0
//   at ADDRESS CYCLES           under the last path
//   stack CYCLES FUNCTION...    the innermost first
//   calls COUNT FUNCTION...     how often that stack was entered, unless the trace is brief
//   mix KIND INSTRUCTIONS
//   spent CAUSE CYCLES          busy, or one of the core's stalls, custom_instruction or device
//   event NAME COUNT            one of the core's own counters
//   custom UNIT CALLS CYCLES WORK   for a model of the user's, from 0 in the order of the job
//   read REGION BYTES           and `written`; regions count from 0, and all devices are
//   kMaxRegions cut CALLER CALLS            ends it: who called the reading function, and the calls
//   so far
//
// A whole trace is not cut at mcycle. Its last interval is from the job's `from`, or from reset, to
// the stop.
//
// A cycle is busy if an instruction dispatched in it. It belongs to the first that did, as do the
// idle cycles before it.
#ifndef KBENCH_SIM_TRACE_TRACER_H_
#define KBENCH_SIM_TRACE_TRACER_H_

#include "engine/core.h"
#include "trace/call_stack.h"
#include "trace/tally.h"

class Tracer {
 public:
  template <int kCount>
  Tracer(const Job& job, const char* const (&stall_names)[kCount])
      : functions_(job.functions),
        first_pc_(job.trace_from),
        file_(job.trace),
        is_brief_(job.is_brief),
        is_whole_(job.is_whole),
        units_(job.custom.units),
        stall_count_(kCount + 2),
        stack_(!job.is_brief) {
    static_assert(kCount + 2 <= kMaxStalls);
    memcpy(stall_names_, stall_names, sizeof(stall_names));
    stall_names_[kCount] = "custom_instruction";
    stall_names_[kCount + 1] = "device";
  }

  void Watch(const char* name, const uint64_t& counter) { events_.Push({name, &counter, 0}); }

  // The plain loop shows it each instruction.
  void Saw(const Instruction& in, uint32_t pc, const Effect& effect, const Hart& hart,
           const Core auto& core) {
    if (is_awake_ || pc == first_pc_)
      Saw(in, pc, effect, hart, core.now(), static_cast<int>(core.stall()));
  }

  // The rest is for the block loop. A block lies in one function, and the instruction that wakes
  // the tracer is left to the plain loop.
  bool is_awake() const { return is_awake_; }
  bool WakesAt(uint32_t pc) const { return !is_awake_ && pc == first_pc_; }
  bool IsOneFunction(uint32_t a, uint32_t b) {
    return !is_awake_ || SiteAt(a).function == SiteAt(b).function;
  }

  // Null until it is awake. The caller fills in the steps.
  Tally* NewTally(Arena& arena, uint32_t pc, uint32_t size);

  // A block has run. `before` is the time of the instruction before it.
  [[gnu::always_inline]] void Count(Tally* tally, Time before) {
    if (!tally) return;
    if (!tally->count++ || !stack_.IsIn(tally->function) || tally->node != stack_.node())
        [[unlikely]]
      Notice(*tally, before);
  }

  void Move(bool is_store, const Access& access) {
    bytes_[is_store][access.region->index] += access.length;
  }

  // After Count, for a block's last instruction if it is a jump, or if it is rare.
  void Jumped(const Instruction& in, uint32_t pc, uint32_t target, Time now);
  void Finished(const Instruction& in, uint32_t pc, const Effect& effect, const Hart& hart,
                Time now);

  // After Saw or Finished, for an instruction at which custom hardware held the core.
  void Held(const Instruction& in, uint32_t pc, Time cycles);

  // Both come before the next Saw, and MultiplyOut before any tally is dropped.
  void Reach(Time now) { last_ = now; }
  void MultiplyOut();

  void EndPart(Time now) {
    if (is_whole_ && is_awake_) Cut(now);
  }

 private:
  enum Kind : uint8_t {
    kAlu,
    kMultiply,
    kDivide,
    kLoad,
    kStore,
    kBranch,
    kFloat,
    kJump,
    kVector,
    kSystem,
    kKinds
  };
  struct Site {
    uint64_t cycles;
    uint32_t function;
    bool is_known, is_touched;
    uint64_t executions = 0;
    Time* stalls = nullptr;  // by cause, once it has waited
    uint32_t first_place = 0;
  };
  // Part of a tally's runs, or of an instruction's cycles, that lay at one node of the call tree.
  struct Share {
    uint32_t node, next, pc;  // `next` counts from 1
    uint64_t count;
  };
  struct Event {
    const char* name;
    const uint64_t* counter;
    uint64_t written;
  };
  static constexpr int kPageBits = 16;
  static constexpr int kMaxStalls = 32;

  static Kind KindOf(const Instruction& in);

  Site& SiteAt(uint32_t pc);
  void Saw(const Instruction& in, uint32_t pc, const Effect& effect, const Hart& hart, Time now,
           int stall);
  void Notice(Tally& tally, Time before);
  static void AddShare(List<Share>& shares, uint32_t& first, Share share);
  void Add(const Tally::Step& step, uint64_t count, uint32_t node);
  void AddStall(Site& site, int stall, Time cycles);
  void WriteInstruction(uint32_t pc, Site& site);
  void WritePlaces();
  void Cut(Time now);

  const List<Span>& functions_;
  const uint32_t first_pc_;
  FILE* const file_;
  const bool is_brief_, is_whole_;
  const List<CustomUnit>& units_;
  const char* stall_names_[kMaxStalls] = {};
  const int stall_count_;
  bool is_awake_ = false;
  Time held_ = 0;  // the call stack's times include it, and the others are the core's
  Time last_ = 0, busy_ = 0, stalls_[kMaxStalls] = {};
  uint64_t mix_[kKinds] = {}, bytes_[2][kMaxRegions + 1] = {};
  CallStack stack_;
  List<uint32_t> touched_;
  List<Tally*> counted_;
  List<Share> runs_, places_;
  List<Event> events_;
  Site** const pages_ = static_cast<Site**>(calloc(1 << (32 - kPageBits), sizeof(Site*)));
};

// Takes the tracer's place in a job with no trace.
struct NoTracer {
  void Watch(const char*, const uint64_t&) {}
  void Saw(const Instruction&, uint32_t, const Effect&, const Hart&, const Core auto&) {}
  bool is_awake() const { return false; }
  bool WakesAt(uint32_t) const { return false; }
  bool IsOneFunction(uint32_t, uint32_t) { return true; }
  Tally* NewTally(Arena&, uint32_t, uint32_t) { return nullptr; }
  void Count(Tally*, Time) {}
  void Move(bool, const Access&) {}
  void Jumped(const Instruction&, uint32_t, uint32_t, Time) {}
  void Finished(const Instruction&, uint32_t, const Effect&, const Hart&, Time) {}
  void Held(const Instruction&, uint32_t, Time) {}
  void Reach(Time) {}
  void MultiplyOut() {}
  void EndPart(Time) {}
};

#endif  // KBENCH_SIM_TRACE_TRACER_H_
