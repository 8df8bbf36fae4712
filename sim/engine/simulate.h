// Runs a whole job on one core.
#ifndef KBENCH_SIM_ENGINE_SIMULATE_H_
#define KBENCH_SIM_ENGINE_SIMULATE_H_

#include "engine/block_loop.h"
#include "engine/core.h"
#include "engine/plain_loop.h"
#include "trace/tracer.h"

Stop RunToStop(Job& job, auto loop) {
  constexpr uint32_t kSlice = 1 << 20;  // instructions between looks at the log
  Stop stop = Stop::kNone;
  for (uint32_t copied = 0; stop == Stop::kNone; CopyLog(job, copied)) stop = loop.Run(kSlice);
  return stop;
}

template <Core C, typename Watcher>
Ending SimulateWith(Job& job, Watcher& watcher) {
  static_assert(Memoises<C> || !requires { &C::VisitState; }, "a signing hook is missing");
  static_assert(!Memoises<C> || !(Checks<C> || CountsEvents<C>), "the block loop skips Steps");
  C core(job);
  if constexpr (CountsEvents<C>) {
    core.CountEvents(
        [&](const char* name, const uint64_t& counter) { watcher.Watch(name, counter); });
  }
  DecodeCache<typename C::Decoded> cache(job.memory, job.hart.isa);
  if constexpr (Memoises<C>) {
    if (!job.is_plain) {
      return {RunToStop(job, BlockLoop<C, Watcher>(job, core, cache, watcher)), core.now() + 1};
    }
  }
  return {RunToStop(job, PlainLoop<C, Watcher>(job, core, cache, watcher)), core.now() + 1};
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
