// The loop that calls a core's Step for every instruction. It is the reference for the block loop.
#ifndef KBENCH_SIM_ENGINE_PLAIN_LOOP_H_
#define KBENCH_SIM_ENGINE_PLAIN_LOOP_H_

#include "engine/block.h"
#include "engine/core.h"
#include "engine/decode_cache.h"
#include "isa/bound_vector.h"
#include "isa/execute.h"

// Executes `in` with the core's hooks, but for a CSR instruction, which must be timed first.
template <Core C>
[[gnu::always_inline]] inline Stop ExecuteOn(C& core, const typename C::Decoded& in, uint32_t pc,
                                             Hart& hart, Memory& memory, Effect& effect) {
  if constexpr (Inspects<C>) {
    if (in.op == Op::kVector || in.op == Op::kCsr) {
      if (const Stop stop = core.Inspect(in, pc, hart); stop != Stop::kNone) return stop;
    }
  }
  if constexpr (HasCustomInstructions<C>) {
    if (in.op == Op::kCustom) {
      effect.next_pc = pc + in.length;
      return core.Execute(in, hart, memory, effect);
    }
  }
  if (in.op != Op::kVector) return Execute(in, pc, hart, memory, effect);
  effect.next_pc = pc + in.length;
  ++hart.vectors;
  return ExecuteVector(hart, memory, in.word, BoundVectorAt(pc));
}

template <Core C, typename Watcher>
class PlainLoop {
 public:
  PlainLoop(Job& job, C& core, DecodeCache<typename C::Decoded>& cache, Watcher& watcher)
      : hart_(job.hart),
        memory_(job.memory),
        bounds_(job.bounds),
        custom_(job.custom),
        core_(core),
        cache_(cache),
        watcher_(watcher) {}

  // Runs until a stop, or for `count` instructions. After a stop, hart.pc is that instruction's.
  [[gnu::noinline]] Stop Run(uint32_t count) {
    for (; count; --count) {
      if (const Stop stop = RunOne(); stop != Stop::kNone) return stop;
    }
    return Stop::kNone;
  }

  // Runs `in`, the load or store at hart.pc, which has been fetched and has found no memory. Gives
  // `fault` back unless a device takes it.
  [[gnu::noinline]] Stop RunOnDevice(const typename C::Decoded& in, const Region& code,
                                     uint64_t fetch_signature, Stop fault) {
    CustomUnit* const device = custom_.DeviceFor(in, fault);
    if (!device) return fault;
    const uint32_t pc = hart_.pc;
    Effect effect = {};
    effect.next_pc = pc + in.length;
    effect.access = {hart_.fault_address, AccessBytes(in.op), &device->registers};
    effect.fetch_signature = fetch_signature;
    if constexpr (Memoises<C>) effect.signature = core_.SignAccess(effect.access, IsStore(in.op));
    core_.Step(in, in.op_class, code, pc, effect, hart_.vector_effect);
    if constexpr (Checks<C>) {
      if (const Stop stop = core_.Check(hart_, false); stop != Stop::kNone) return stop;
    }
    watcher_.Saw(in, pc, effect, hart_, core_);
    watcher_.Held(in, pc, custom_.Access(*device, in, pc, effect.access.address, core_.now()));
    hart_.pc = effect.next_pc;
    ++hart_.retired;
    return Stop::kNone;
  }

 private:
  [[gnu::always_inline]] Stop RunOne() {
    const uint32_t pc = hart_.pc;
    const typename C::Decoded* const found = cache_.At(pc, core_);
    if (!found) [[unlikely]] {
      hart_.fault_address = pc;
      return Stop::kFetchFault;
    }
    const typename C::Decoded& in = *found;
    if (in.is_watched) [[unlikely]] {
      if (const Stop stop = Arrive(pc); stop != Stop::kNone) return stop;
    }
    const Region& code = cache_.region();
    Effect effect = {};
    if constexpr (SignsFetches<C>) effect.fetch_signature = core_.SignFetch(in, code, pc);
    Stop stop = ExecuteOn(core_, in, pc, hart_, memory_, effect);
    if (stop != Stop::kNone) [[unlikely]] {
      if constexpr (Checks<C>) {
        if (stop == Stop::kMpause && core_.Check(hart_, true) != Stop::kNone) return Stop::kRefused;
      }
      return RunOnDevice(in, code, effect.fetch_signature, stop);
    }
    if (MayLowerStack(in) && hart_.OverflowsStack()) return Stop::kStackOverflow;
    if constexpr (Memoises<C>) {
      if (AccessBytes(in.op)) {
        effect.signature = core_.SignAccess(effect.access, IsStore(in.op));
      } else if (IsRare(in)) {
        effect.signature = core_.Sign(in, effect, hart_, unread_);
        unread_.Truncate(0);
      } else if constexpr (SignsBranches<C>) {
        if (IsBranchOrJump(in)) {
          const bool is_taken = effect.is_taken || in.op_class != OpClass::kBranch;
          effect.signature = core_.SignBranch(in, pc, is_taken);
        }
      }
    }
    core_.Step(in, in.op_class, code, pc, effect, hart_.vector_effect);
    if constexpr (Checks<C>) {
      if ((stop = core_.Check(hart_, false)) != Stop::kNone) return stop;
    }
    watcher_.Saw(in, pc, effect, hart_, core_);
    if (HasWorkAfterStep(in.op)) [[unlikely]] {
      if ((stop = Finish(in, pc)) != Stop::kNone) return stop;
    }
    hart_.pc = effect.next_pc;
    ++hart_.retired;
    return Stop::kNone;
  }

  [[gnu::noinline]] Stop Finish(const Instruction& in, uint32_t pc) {
    if (in.op == Op::kCsr) {
      hart_.cycle = core_.now() + hart_.held;
      return ExecuteCsr(hart_, in.word);
    }
    if (in.op == Op::kFenceI) {
      cache_.Forget();
    } else {
      watcher_.Held(in, pc, custom_.Execute(in, pc, core_.now()));
    }
    return Stop::kNone;
  }

  [[gnu::noinline]] Stop Arrive(uint32_t pc) {
    const Stop stop = bounds_.StopAt(pc, hart_, memory_);
    if (bounds_.BeginsAt(pc)) {
      bounds_.has_begun = true;
      bounds_.skipped_instructions = hart_.retired;
      bounds_.skipped_cycles = hart_.retired ? core_.now() + hart_.held + 1 : 0;
      watcher_.EndPart(core_.now());
    }
    return stop;
  }

  Hart& hart_;
  Memory& memory_;
  Bounds& bounds_;
  CustomHardware& custom_;
  C& core_;
  DecodeCache<typename C::Decoded>& cache_;
  Watcher& watcher_;
  Words unread_;
};

#endif  // KBENCH_SIM_ENGINE_PLAIN_LOOP_H_
