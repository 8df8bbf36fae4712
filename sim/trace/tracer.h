// A watcher that tallies what happens between one read of mcycle and the next, so that any span
// that the program times is exactly a run of these intervals. Each is written as these lines:
//
//   pc ADDRESS CYCLES
//   stack CYCLES FUNCTION...    the innermost first
//   mix KIND INSTRUCTIONS
//   spent CAUSE CYCLES          busy, or one of the core's stalls
//   read REGION BYTES           and `written`; regions count from 0, and the UART is kMaxRegions
//   cut CALLER CALLS            ends it: who called the reading function, and the calls so far
//
// A cycle is busy if an instruction dispatched in it. It belongs to the first that did, as do the
// idle cycles before it.
#ifndef KBENCH_SIM_TRACE_TRACER_H_
#define KBENCH_SIM_TRACE_TRACER_H_

#include "engine/core.h"
#include "trace/call_stack.h"

class Tracer {
 public:
  template <int kCount>
  Tracer(const Job& job, const char* const (&stall_names)[kCount])
      : functions_(job.functions),
        first_pc_(job.trace_from),
        file_(job.trace),
        stall_names_(stall_names),
        stall_count_(kCount) {
    static_assert(kCount <= kMaxStalls);
  }

  [[gnu::always_inline]] void Saw(const Instruction& in, uint32_t pc, const Effect& effect,
                                  const Hart& hart, const Core auto& core) {
    const Time now = core.now();
    if (!is_awake_) {
      if (pc != first_pc_) [[likely]]
        return;
      is_awake_ = true;
      stack_.Start(last_ = now);
    }
    Site* site = pages_[pc >> kPageBits];
    if (!site || !(site += SiteInPage(pc))->count) [[unlikely]]
      site = Touch(in, pc);
    if (!stack_.IsIn(site->function)) [[unlikely]]
      stack_.Enter(site->function, last_);

    const Time cycles = now - last_, busy = cycles != 0;
    last_ = now;
    ++site->count;
    site->cycles += cycles;
    busy_ += busy;
    stalls_[static_cast<int>(core.stall())] += cycles - busy;

    if (site->kind == kLoad || site->kind == kStore) {
      Move(site->kind == kStore, effect.access);
      if (in.op == Op::kAmo) Move(false, effect.access);
    } else if (site->kind >= kJump) {
      SawRare(in, pc, effect.next_pc, hart);
    }
  }

 private:
  // Those from kJump on need a closer look.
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
    uint64_t count, cycles;
    uint32_t function;
    Kind kind;
    bool is_known;
  };
  static constexpr int kPageBits = 16;
  static constexpr int kMaxStalls = 32;

  static uint32_t SiteInPage(uint32_t pc) { return pc % (1 << kPageBits) / 2; }
  static Kind KindOf(const Instruction& in);

  void Move(bool is_store, const Access& access) {
    bytes_[is_store][access.region->index] += access.length;
  }
  Site* Touch(const Instruction& in, uint32_t pc);
  void SawRare(const Instruction& in, uint32_t pc, uint32_t next_pc, const Hart& hart);
  void Cut();

  const List<Span>& functions_;
  const uint32_t first_pc_;
  FILE* const file_;
  const char* const* const stall_names_;
  const int stall_count_;
  bool is_awake_ = false;
  Time last_ = 0, busy_ = 0, stalls_[kMaxStalls] = {};
  uint64_t bytes_[2][kMaxRegions + 1] = {};
  CallStack stack_;
  List<uint32_t> touched_;
  Site** const pages_ = static_cast<Site**>(calloc(1 << (32 - kPageBits), sizeof(Site*)));
};

#endif  // KBENCH_SIM_TRACE_TRACER_H_
