// Stands in for the benchmark while kbench searches for an arena size: it only sets up.
#include "bench/log.h"
#include "bench/runtime.h"

extern "C" int BenchmarkMain() {
  if (!kbench::runtime::SetUp()) {
    kbench::log::Field("error", "set-up");
    return 1;
  }
  kbench::log::Number("fits", kbench::runtime::ArenaUsed());
  return 0;
}
