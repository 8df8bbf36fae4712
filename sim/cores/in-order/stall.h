// What an instruction can wait for.
#ifndef KBENCH_SIM_CORES_IN_ORDER_STALL_H_
#define KBENCH_SIM_CORES_IN_ORDER_STALL_H_

#include <stdint.h>

namespace in_order {

enum class Stall : uint8_t {
  kDependency,
  kLoad,
  kBranch,
  kFetch,
  kInstructionMiss,
  kDataMiss,
  kUncached,
  kStoreQueue,
  kReplay,
  kShifter,
  kMultiplier,
  kDivider,
  kDrain,
  kCustom,
  kCount,
};

constexpr const char* kStallNames[] = {
    "dependency",      "load_use",     "branch",      "fetch",        "instruction_miss",
    "data_miss",       "uncached",     "store_queue", "store_replay", "shifter_busy",
    "multiplier_busy", "divider_busy", "drain",       "custom_issue",
};
static_assert(sizeof(kStallNames) / sizeof(*kStallNames) == static_cast<int>(Stall::kCount));

}  // namespace in_order

#endif  // KBENCH_SIM_CORES_IN_ORDER_STALL_H_
