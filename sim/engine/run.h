// The loop that joins execution to a core's timing.
#ifndef KBENCH_SIM_ENGINE_RUN_H_
#define KBENCH_SIM_ENGINE_RUN_H_

#include "engine/core.h"
#include "engine/decode_cache.h"
#include "isa/execute.h"

struct NoWatcher {
  void Saw(const Instruction&, uint32_t /*pc*/, const Effect&, const Hart&, const Core auto&) {}
};

// Runs until a stop, or for `count` instructions. After a stop, hart.pc is that instruction's.
template <Core C, typename Watcher>
[[gnu::noinline]] Stop Run(Hart& __restrict hart, Memory& __restrict memory, C& __restrict core,
                           DecodeCache<typename C::Decoded>& cache, Watcher& watcher,
                           uint32_t count) {
  typename DecodeCache<typename C::Decoded>::Page page = {};
  uint32_t pc = hart.pc, done = 0;
  const uint64_t retired = hart.retired;
  Stop stop = Stop::kNone;
  Effect effect = {};
  for (; done < count; ++done) {
    if (!page.Holds(pc)) [[unlikely]] {
      const Region* region = pc & 1 ? nullptr : memory.Find(pc, 2);
      if (!region) {
        hart.fault_address = pc;
        stop = Stop::kFetchFault;
        break;
      }
      page = cache.PageOf(*region, pc);
    }
    typename C::Decoded& in = page.At(pc);
    if (in.op == Op::kUndecoded) [[unlikely]] {
      const typename C::Decoded decoded = core.Decode(*page.region, pc);
      if ((pc & 2 && !hart.isa.zca) || !page.region->Holds(pc, decoded.length)) {
        hart.fault_address = pc;
        stop = Stop::kFetchFault;
        break;
      }
      cache.Fill(in, decoded);
    }
    if constexpr (Inspects<C>) {
      if (in.op == Op::kVector || in.op == Op::kCsr) [[unlikely]] {
        if ((stop = core.Inspect(in, pc, hart)) != Stop::kNone) break;
      }
    }
    auto execute_custom = [&]() __attribute__((always_inline)) {
      if constexpr (HasCustomInstructions<C>) return core.Execute(in, hart, memory, effect);
      return Stop::kIllegalInstruction;
    };
    auto tick = [&](OpClass op_class, Stop outcome) __attribute__((always_inline)) {
      if (outcome == Stop::kNone) [[likely]]
        core.Step(in, op_class, *page.region, pc, effect, hart.vector_effect);
      return outcome;
    };
    stop = Execute(in, pc, hart, memory, effect, execute_custom, tick);
    if (stop != Stop::kNone) [[unlikely]]
      break;
    watcher.Saw(in, pc, effect, hart, core);
    if (in.op == Op::kCsr) [[unlikely]] {
      hart.cycle = core.now();
      hart.retired = retired + done;
      stop = ExecuteCsr(hart, in.word);
      if (stop != Stop::kNone) break;
    } else if (in.op == Op::kFenceI) [[unlikely]] {
      cache.Forget();
    }
    pc = effect.next_pc;
  }
  hart.pc = pc;
  hart.retired = retired + done;
  return stop;
}

#endif  // KBENCH_SIM_ENGINE_RUN_H_
