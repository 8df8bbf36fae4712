// Stands in for the benchmark while kbench searches for an arena size.
#include "bench/log.h"
#include "bench/runtime.h"

// kbench rewrites it in the ELF file.
[[gnu::section(".data.kbench_probe")]] volatile uint32_t kbench_probe_invokes = 0;

extern "C" int BenchmarkMain() {
  if (!kbench::runtime::SetUp()) {
    kbench::log::Field("error", "set-up");
    return 1;
  }
  kbench::log::Number("fits", kbench::runtime::ArenaUsed());
  return kbench_probe_invokes && !kbench::runtime::Invoke();
}
