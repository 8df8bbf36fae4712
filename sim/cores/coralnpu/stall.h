// Why an instruction did not dispatch sooner.
#ifndef KBENCH_SIM_CORES_CORALNPU_STALL_H_
#define KBENCH_SIM_CORES_CORALNPU_STALL_H_

#include <stdint.h>

namespace coralnpu {

// A unit's plain name is a wait for its result. With Busy, the unit had no room for more work.
enum class Stall : uint8_t {
  kNone,
  kLoadStore,
  kDependency,
  kBranch,
  kDivide,
  kFetch,
  kVector,
  kLoadStoreBusy,
  kDividerBusy,
  kFloatBusy,
  kVectorBusy,
};

// In the order of Stall. A wait that the pipeline gives no cause for is `other`.
inline constexpr const char* kStallNames[] = {
    "other",  "load_store",      "dependency",   "branch",     "divide",     "fetch",
    "vector", "load_store_busy", "divider_busy", "float_busy", "vector_busy"};
static_assert(sizeof(kStallNames) / sizeof(char*) == static_cast<int>(Stall::kVectorBusy) + 1);

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_STALL_H_
