// Why an instruction did not dispatch sooner.
#ifndef KBENCH_SIM_CORES_CORALNPU_STALL_H_
#define KBENCH_SIM_CORES_CORALNPU_STALL_H_

#include <stdint.h>

namespace coralnpu {

enum class Stall : uint8_t { kNone, kLoadStore, kDependency, kBranch, kDivide, kFetch, kVector };

// In the order of Stall. A wait that the pipeline gives no cause for is `other`.
inline constexpr const char* kStallNames[] = {"other",  "load_store", "dependency", "branch",
                                              "divide", "fetch",      "vector"};
static_assert(sizeof(kStallNames) / sizeof(char*) == static_cast<int>(Stall::kVector) + 1);

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_STALL_H_
