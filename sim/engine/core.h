// What a core gives the engine. A core is a folder of cores/, in a namespace of the same name. It
// has a class that meets `Core`, and registers it, with engine/simulate.h, in one of its .cc files:
//
//   const CoreRegistration kRegistration("NAME", Simulate<Model<false>, Model<true>>);
//
// The second class runs traced jobs. It may be the same as the first, whose stall() is never
// used, and must give the same times. A core that meets only `Core` runs on the plain loop, which
// calls Step for each instruction. One that also meets `Memoises` runs several times as fast.
// engine/counter.h is the smallest example, and tests/data/cached_core.cc has caches.
#ifndef KBENCH_SIM_ENGINE_CORE_H_
#define KBENCH_SIM_ENGINE_CORE_H_

#include "engine/cycles.h"
#include "engine/job.h"
#include "engine/state.h"

template <typename T>
concept Core = requires(T core, const Job& job, const typename T::Decoded& in, OpClass op_class,
                        const Region& code, uint32_t pc, const Effect& effect, const Hart& hart) {
  // Takes its parameters from the job, with TakeParameters.
  T(job);

  // T::Decoded is Instruction, or a struct that adds to it whatever is worth working out only once.
  // Decode gives the one at `pc`, and is asked again only after a fence.i. It passes all but the
  // core's own instructions to the shared decoder.
  static_cast<const Instruction&>(in);
  typename T::Decoded(core.Decode(code, pc));

  // Times an instruction that has been executed. `op_class` is in.op_class. A CSR instruction is
  // executed after its Step.
  core.Step(in, op_class, code, pc, effect, hart.vector_effect);

  // The cycle, from 0, in which that instruction dispatched. mcycle reads it.
  Time{core.now()};

  // What it had waited for, as an index into the names that the trace gives to stalls.
  static_cast<int>(core.stall());
  static_cast<const char*>(T::kStallNames[0]);
};

// A core with instructions of its own decodes them as Op::kCustom, with the class that they most
// resemble, and executes them here, before their Step. It keeps any registers of its own, sets
// effect.access for a load or store, and changes effect.next_pc to jump.
template <typename T>
concept HasCustomInstructions =
    requires(T core, const typename T::Decoded& in, Hart& hart, Memory& memory, Effect& effect) {
      Stop{core.Execute(in, hart, memory, effect)};
    };

// The user's custom instructions and devices work on every core, with no hook. The shared decoder
// gives such an instruction as Op::kUser, of OpClass::kAlu, with a result and two sources. Step
// times it as if its latency were one cycle, and may treat it apart, as when its result cannot be
// bypassed at once. The engine adds the rest of the latency, for which the whole core stands still,
// and names that stall itself. A device's registers are as the UART's: a region on the bus, with no
// bytes and the index kMaxRegions. See engine/custom_hardware.h.

// A core may look at each vector and CSR instruction before it is executed: to stop at one that it
// lacks, to note an erratum, or to keep for Step what the instruction is about to overwrite.
template <typename T>
concept Inspects = requires(T core, const typename T::Decoded& in, uint32_t pc, Hart& hart) {
  Stop{core.Inspect(in, pc, hart)};
};

// A core may report what only its timing shows, such as a deadlock. The plain loop asks it after
// each Step, and at mpause.
template <typename T>
concept Checks = requires(T core, Hart& hart) { Stop{core.Check(hart, bool{/*has_halted*/})}; };

// A core may trap on a misaligned scalar load or store. Any other core allows them.
template <typename T>
concept MayTrapMisaligned = requires(T core) { bool{core.traps_misaligned()}; };

// It may also count events for the trace, such as misses. It hands over the counters once. A core
// that memoises must settle, or else declare kCountsWhileSigning: that its Step counts nothing.
template <typename T>
concept CountsEvents = requires(T core, void (*count)(const char* name, const uint64_t& counter)) {
  core.CountEvents(count);
};

// The block loop remembers (timing state, basic block, signatures) -> (next state, cycles), and
// calls Step only for a combination that is new, once the whole block has been executed. So:
//
// - Step may depend only on the state that VisitState lists, on the instruction and its place, on
//   effect.next_pc, on whether a standard branch was taken, and on what the signatures tell apart.
//   It may change nothing but that state. Moving all times by the same amount must change nothing.
// - What seldom recurs, such as a cache's tags and counts of its hits, stays out of that state. The
//   signing hooks keep it up. Both loops call them in the program's order, and hand what they gave
//   to Step as effect.signature and effect.fetch_signature.
// - Hooks other than Step run ahead of the timing. They must not read that state, now(), hart.pc
//   or the hart's counters.
// - A hook that cannot answer without the time, as when a prefetch needs an idle bank, changes
//   nothing and gives kUnrepeatable. That instruction's Step is then sure to be called, before any
//   later hook, and may use the tags itself. It costs as much as some fifty instructions.
//
// What is left out gives wrong cycles and no error, so add each such core to
// test_cyclesim_loops.py. It compares the two loops, and audits the core for a field that changes
// and is not listed.
constexpr uint64_t kUnrepeatable = ~uint64_t{0};

template <typename T>
concept Memoises = Core<T> && requires(T core, StateVisitor& state, const typename T::Decoded& in,
                                       const Effect& effect, const Hart& hart, Words& more) {
  // Lists each field that Step both reads and changes, and the one behind now(). See state.h.
  core.VisitState(state);

  // For a plain integer or float load or store. It is the inner loop, and gives kSignatureBits
  // bits at most. A block ends when its signatures fill a word, so the fewer the better.
  uint64_t{core.SignAccess(effect.access, bool{/*is_store*/})};
  uint32_t{T::kSignatureBits};

  // For a rare instruction: a divide, a fence, or a vector, CSR, atomic, custom or user's one.
  // What does not fit in the result goes into `more`. Such an instruction ends its block, so
  // its Step sees its whole effect, and whatever Inspect, Execute or Sign has kept for it.
  uint64_t{core.Sign(in, effect, hart, more)};
};

// A core whose caches depend on time may list only the state that it has while it is settled, with
// no miss or queued work under way. The plain loop runs it whenever it is not. Only the Step of a
// kUnrepeatable instruction may unsettle it, so hooks may ask whether it is settled. Any Step may
// use what is not listed, such as tags, if it adds to side_effects(): that run is not remembered.
template <typename T>
concept Settles = requires(T core) {
  bool{core.is_settled()};
  uint64_t{core.side_effects()};
};

// A core with an instruction cache looks it up here, before the instruction is executed, and gives
// kSignatureBits bits at most. The call may be left out for an instruction that follows the last
// one and ends in the same line, so it must then give 0 and change nothing.
template <typename T>
concept SignsFetches =
    requires(T core, const typename T::Decoded& in, const Region& code, uint32_t pc) {
      uint64_t{core.SignFetch(in, code, pc)};
      uint32_t{core.fetch_line_bytes()};
    };

// A core with a branch predictor, or whose wrong paths reach its instruction cache, keeps them up
// here, once a standard branch or jump has been executed. It gives kSignatureBits bits at most.
template <typename T>
concept SignsBranches = requires(T core, const typename T::Decoded& in, uint32_t pc) {
  uint64_t{core.SignBranch(in, pc, bool{/*is_taken*/})};
};

struct Ending {
  Stop stop;
  Time cycles;
};

using Simulator = Ending (*)(Job& job);

// Makes a core known by name, before main starts.
class CoreRegistration {
 public:
  CoreRegistration(const char* name, Simulator simulator);

  // Refuses the job if there is no such core.
  static Simulator Find(const char* name);

 private:
  const char* const name_;
  const Simulator simulator_;
  const CoreRegistration* const previous_;
};

#endif  // KBENCH_SIM_ENGINE_CORE_H_
