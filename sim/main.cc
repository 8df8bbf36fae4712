// cyclesim JOB OUTCOME: runs one program, which prints to stdout. See engine/job.h for the files.
#include <stdio.h>

#include "engine/counter.h"
#include "engine/simulate.h"

namespace {

Job g_job;

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    fputs("usage: cyclesim JOB OUTCOME\n", stderr);
    return 2;
  }
  ReadJob(arguments[1], g_job);
  const Simulator simulate =
      g_job.core ? CoreRegistration::Find(g_job.core) : Simulate<InstructionCounter>;
  const Ending ending = simulate(g_job);
  WriteOutcome(arguments[2], g_job, ending.stop, ending.cycles);
  return 0;
}
