// Runs a whole job on one core.
#ifndef KBENCH_SIM_ENGINE_SIMULATE_H_
#define KBENCH_SIM_ENGINE_SIMULATE_H_

#include "engine/core.h"
#include "engine/run.h"
#include "trace/tracer.h"

template <Core C, typename Watcher>
Ending RunToStop(Job& job, Watcher& watcher) {
  constexpr uint32_t kSlice = 1 << 22;  // instructions between looks at the log
  C core(job);
  DecodeCache<typename C::Decoded> cache;
  Stop stop = Stop::kNone;
  for (uint32_t copied = 0; stop == Stop::kNone; CopyLog(job, copied)) {
    stop = Run(job.hart, job.memory, core, cache, watcher, kSlice);
  }
  return {stop, core.now() + 1};
}

template <Core Untraced, Core Traced = Untraced>
Ending Simulate(Job& job) {
  if (job.trace) {
    Tracer tracer(job, Traced::kStallNames);
    return RunToStop<Traced>(job, tracer);
  }
  NoWatcher watcher;
  return RunToStop<Untraced>(job, watcher);
}

#endif  // KBENCH_SIM_ENGINE_SIMULATE_H_
