// cyclesim JOB OUTCOME: runs one program. What it prints goes to stdout. See job.h for the files.
#include <stdio.h>

#include "job.h"
#include "pipeline.h"
#include "run.h"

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

Job g_job;

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    fputs("usage: cyclesim JOB OUTCOME\n", stderr);
    return 2;
  }
  ReadJob(arguments[1], g_job);
  NoWatcher watcher;
  if (g_job.is_timed) {
    Pipeline<false> pipeline(g_job.parameters, g_job.hart.isa.vlen);
    RunToStop(g_job, pipeline, watcher, arguments[2]);
  } else {
    InstructionCounter counter;
    RunToStop(g_job, counter, watcher, arguments[2]);
  }
  return 0;
}
