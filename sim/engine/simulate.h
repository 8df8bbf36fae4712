// Runs a whole job on one core.
#ifndef KBENCH_SIM_ENGINE_SIMULATE_H_
#define KBENCH_SIM_ENGINE_SIMULATE_H_

#include <time.h>

#include "engine/block_loop.h"
#include "engine/core.h"
#include "engine/plain_loop.h"
#include "trace/tracer.h"

inline int64_t HostMilliseconds() {
  timespec now;
  timespec_get(&now, TIME_UTC);
  return int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1000000;
}

Stop RunToStop(Job& job, auto loop) {
  constexpr uint32_t kSlice = 1 << 20;  // instructions between looks at the log
  Stop stop = Stop::kNone;
  const int64_t deadline = HostMilliseconds() + job.timeout_milliseconds;
  for (uint32_t copied = 0; stop == Stop::kNone; CopyLog(job, copied)) {
    stop = loop.Run(kSlice);
    if (stop == Stop::kNone && job.timeout_milliseconds && HostMilliseconds() > deadline) {
      stop = Stop::kTimeout;
    }
  }
  return stop;
}

// Goes by single steps, and stops at the one that first damages the guard's paint, unless that is
// in the live stack. Looking at the memory itself finds every kind of store.
Stop RunGuarded(Job& job, auto loop) {
  const Region& region = *job.memory.Find(job.guard.address, 4 * job.guard.size);
  const uint8_t* const words = region.At(job.guard.address);
  Hart& hart = job.hart;
  for (bool was_whole = false;;) {
    const uint32_t pc = hart.pc;
    if (const Stop stop = loop.Run(1); stop != Stop::kNone) return stop;
    const bool is_whole = region.WordAt(job.guard.address) == job.guard_paint &&
                          !memcmp(words, words + 4, 4 * (job.guard.size - 1));
    if (was_whole && !is_whole) {
      uint32_t address = job.guard.address;
      while (region.WordAt(address) == job.guard_paint) address += 4;
      if (address < hart.x[kStackPointer] || address >= job.stack_end) {
        hart.pc = pc;
        hart.fault_address = address;
        return Stop::kStrayWrite;
      }
    }
    was_whole = is_whole;
  }
}

template <Core C, typename Watcher>
Stop RunOn(Job& job, C& core, DecodeCache<typename C::Decoded>& cache, Watcher& watcher) {
  if (job.guard.size) return RunGuarded(job, PlainLoop<C, Watcher>(job, core, cache, watcher));
  if constexpr (Memoises<C>) {
    if (!job.is_plain) return RunToStop(job, BlockLoop<C, Watcher>(job, core, cache, watcher));
  }
  return RunToStop(job, PlainLoop<C, Watcher>(job, core, cache, watcher));
}

template <Core C, typename Watcher>
Ending SimulateWith(Job& job, Watcher& watcher) {
  static_assert(Memoises<C> || !requires { &C::VisitState; }, "a signing hook is missing");
  constexpr bool kStepCounts = CountsEvents<C> && !requires { C::kCountsWhileSigning; };
  static_assert(!Memoises<C> || Settles<C> || !(Checks<C> || kStepCounts),
                "the block loop skips Steps");
  C core(job);
  if constexpr (MayTrapMisaligned<C>) job.hart.traps_misaligned = core.traps_misaligned();
  if constexpr (CountsEvents<C>) {
    core.CountEvents(
        [&](const char* name, const uint64_t& counter) { watcher.Watch(name, counter); });
  }
  DecodeCache<typename C::Decoded> cache(job);
  job.custom.Load(job.hart, job.memory, /*is_timed=*/job.core != nullptr);
  const Stop stop = RunOn(job, core, cache, watcher);
  job.custom.Unload();
  watcher.EndPart(core.now());
  return {stop, core.now() + job.hart.held + 1};
}

template <Core Untraced, Core Traced = Untraced>
Ending Simulate(Job& job) {
  if (job.trace) {
    Tracer tracer(job, Traced::kStallNames);
    return SimulateWith<Traced>(job, tracer);
  }
  NoTracer nobody;
  return SimulateWith<Untraced>(job, nobody);
}

#endif  // KBENCH_SIM_ENGINE_SIMULATE_H_
