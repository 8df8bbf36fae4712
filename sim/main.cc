// cyclesim JOB OUTCOME: runs one program. What it prints goes to stdout. engine/job.h has the
// files.
#include <stdio.h>

#include "cores/coralnpu/pipeline.h"
#include "engine/job.h"
#include "engine/run.h"
#include "trace/tracer.h"

namespace {

constexpr uint32_t kSlice = 1 << 22;  // instructions between looks at the log
constexpr uint32_t kLogOverflowed = 1u << 31;

void CopyLog(Job& job, uint32_t& copied) {
  if (job.log.size) {
    const uint8_t* buffer = job.memory.Find(job.log.address, 4)->At(job.log.address);
    uint32_t length;
    memcpy(&length, buffer, 4);
    length &= ~kLogOverflowed;
    if (copied < length && length <= job.log.size) {
      copied += static_cast<uint32_t>(fwrite(buffer + 4 + copied, 1, length - copied, stdout));
    }
  }
  fflush(stdout);
}

template <typename Clock, typename Watcher>
void RunToStop(Job& job, Clock& clock, Watcher& watcher, const char* outcome) {
  const uint32_t row_bytes = job.is_timed ? job.parameters.fetch_row_bytes : 4;
  Stop stop = Stop::kNone;
  for (uint32_t copied = 0; stop == Stop::kNone; CopyLog(job, copied)) {
    stop = Run(job.hart, job.memory, clock, watcher, row_bytes, kSlice);
  }
  WriteOutcome(outcome, job, stop, clock.now() + 1);
}

template <bool kBlames, typename Watcher>
void RunWithClock(Job& job, Watcher& watcher, const char* outcome) {
  if (job.is_timed) {
    Pipeline<kBlames> pipeline(job.parameters, job.hart.isa.vlen);
    RunToStop(job, pipeline, watcher, outcome);
  } else {
    InstructionCounter counter;
    RunToStop(job, counter, watcher, outcome);
  }
}

Job g_job;

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    fputs("usage: cyclesim JOB OUTCOME\n", stderr);
    return 2;
  }
  ReadJob(arguments[1], g_job);
  if (g_job.trace) {
    Tracer tracer(g_job, g_job.trace);
    RunWithClock<true>(g_job, tracer, arguments[2]);
  } else {
    NoWatcher watcher;
    RunWithClock<false>(g_job, watcher, arguments[2]);
  }
  return 0;
}
