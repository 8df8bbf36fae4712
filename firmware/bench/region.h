// KBENCH_REGION("name"); times the rest of its block, as a row under the operator that is running.
// The name is a string literal. Without --profile it costs a call and a test.
#ifndef KBENCH_BENCH_REGION_H_
#define KBENCH_BENCH_REGION_H_

#include "bench/runtime.h"

namespace kbench {

class Region {
 public:
  explicit Region(const char* name) : observer_(runtime::CurrentObserver()) {
    if (observer_) observer_->Begin(name);
  }
  ~Region() {
    if (observer_) observer_->End();
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

 private:
  Observer* const observer_;
};

}  // namespace kbench

#define KBENCH_REGION_JOIN(a, b) a##b
#define KBENCH_REGION_AT(name, line) \
  const ::kbench::Region KBENCH_REGION_JOIN(kbench_region_, line)("region " name)
#define KBENCH_REGION(name) KBENCH_REGION_AT(name, __LINE__)

#endif  // KBENCH_BENCH_REGION_H_
