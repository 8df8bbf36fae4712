// The self-test that `kbench doctor` loads. docs/guides/doctor.md describes its steps.
#include "bench/log.h"
#include "selftest/guard.h"
#include "selftest/plan.h"
#include "selftest/record.h"
#include "selftest/steps.h"

namespace kbench::selftest {
namespace {

void TestExtension(Probe probe) {
  uint32_t wrong_at = 0;
  const Trap trap = Guarded([&] { wrong_at = probe(); });
  Record("extension", trap.happened, trap.cause, trap.happened ? trap.pc : wrong_at);
}

}  // namespace
}  // namespace kbench::selftest

extern "C" int BenchmarkMain() {
  using namespace kbench::selftest;
  kbench::log::Field("start", kPlan.build_id);
  do {
    Record("hello");
  } while (kPlan.is_beacon);
  TestMemory(TestCounter());
  for (const Probe* probe = kPlan.probes; *probe; ++probe) TestExtension(*probe);
  Record("done");
  return 0;
}
