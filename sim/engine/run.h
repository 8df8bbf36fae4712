// The loop that joins execution to a clock: a pipeline, or a plain count of instructions.
#ifndef KBENCH_SIM_ENGINE_RUN_H_
#define KBENCH_SIM_ENGINE_RUN_H_

#include "cores/coralnpu/timeline.h"
#include "isa/execute.h"

class InstructionCounter {
 public:
  Time now() const { return count_ - 1; }
  Stall stall() const { return Stall::kNone; }
  void Step(const Instruction&, Unit, const Region&, const Effect&, const VectorEffect&) {
    ++count_;
  }

 private:
  Time count_ = 0;
};

struct NoWatcher {
  template <typename Clock>
  void Saw(const Instruction&, uint32_t /*pc*/, const Effect&, const Hart&, const Clock&) {}
};

// Runs until a stop, or for `count` instructions. After a stop, hart.pc is that instruction's.
template <typename Clock, typename Watcher>
[[gnu::noinline]] Stop Run(Hart& __restrict hart, Memory& __restrict memory,
                           Clock& __restrict clock, Watcher& watcher, uint32_t row_bytes,
                           uint32_t count) {
  Region nowhere = {};
  Region* code = &nowhere;
  uint32_t pc = hart.pc, done = 0;
  const uint64_t retired = hart.retired;
  Stop stop = Stop::kNone;
  Effect effect = {};
  for (; done < count; ++done) {
    if (!code->Holds(pc, 4) || pc & 3) [[unlikely]] {
      if (pc & 3 || !(code = memory.Find(pc, 4))) {
        hart.fault_address = pc;
        stop = Stop::kFetchFault;
        break;
      }
    }
    const Instruction* in = &code->decoded[(pc - code->origin) / 4];
    if (in->op == Op::kUndecoded) [[unlikely]]
      in = &DecodeAt(*code, pc, hart.isa, row_bytes);
    auto tick = [&](Unit unit, Stop outcome) __attribute__((always_inline)) {
      if (outcome == Stop::kNone) [[likely]]
        clock.Step(*in, unit, *code, effect, hart.vector_effect);
      return outcome;
    };
    stop = Execute(*in, pc, hart, memory, effect, tick);
    if (stop != Stop::kNone) [[unlikely]]
      break;
    watcher.Saw(*in, pc, effect, hart, clock);
    if (in->op == Op::kCsr) [[unlikely]] {
      hart.cycle = clock.now();
      hart.retired = retired + done;
      stop = ExecuteCsr(hart, static_cast<uint32_t>(in->immediate));
      if (stop != Stop::kNone) break;
    } else if (in->op == Op::kFenceI) [[unlikely]] {
      memory.ForgetDecoded();
    }
    pc = effect.next_pc;
  }
  hart.pc = pc;
  hart.retired = retired + done;
  return stop;
}

#endif  // KBENCH_SIM_ENGINE_RUN_H_
