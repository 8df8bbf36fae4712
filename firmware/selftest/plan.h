// What the self-test is to try on this target. The rendered plan.cc defines it.
#ifndef KBENCH_SELFTEST_PLAN_H_
#define KBENCH_SELFTEST_PLAN_H_

#include <stdint.h>

namespace kbench::selftest {

struct Span {
  uint32_t origin;
  uint32_t size;
};

// Gives 0 if every answer was right, or else the address of the check that failed.
using Probe = uint32_t (*)();

struct Plan {
  const char* build_id;
  bool is_beacon;  // it only says hello, again and again, while the host seeks the baud rate
  bool has_kelvin_cache;
  uint32_t ticks;
  uint32_t cycles_per_tick;
  const Span* regions;  // each list ends with an empty entry
  const Span* in_use;
  const Probe* probes;
};

extern const Plan kPlan;

}  // namespace kbench::selftest

#endif  // KBENCH_SELFTEST_PLAN_H_
