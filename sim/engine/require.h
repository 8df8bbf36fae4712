// How the simulator refuses a job.
#ifndef KBENCH_SIM_ENGINE_REQUIRE_H_
#define KBENCH_SIM_ENGINE_REQUIRE_H_

#include <stdio.h>
#include <stdlib.h>

// Unless `condition` holds, prints a line and exits with status 2.
inline void Require(bool condition, const char* problem, const char* subject = "") {
  if (condition) return;
  fprintf(stderr, "cyclesim: %s%s\n", problem, subject);
  exit(2);
}

#endif  // KBENCH_SIM_ENGINE_REQUIRE_H_
