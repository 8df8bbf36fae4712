// What an instruction can wait for.
#ifndef KBENCH_SIM_CORES_KELVIN_STALL_H_
#define KBENCH_SIM_CORES_KELVIN_STALL_H_

#include <stdint.h>

namespace kelvin {

enum Stall : uint8_t {
  kDependency,
  kBranch,
  kDivide,
  kInstructionMiss,
  kDataMiss,
  kLoadStore,
  kSimdQueue,
  kEngineBusy,
  kDividerBusy,
  kLoadStoreBusy,
  kSimdResult,
  kOther,
  kNoStall,
};
inline constexpr const char* kStallNames[kNoStall] = {
    "dependency", "branch", "divide",       "instruction_miss", "data_miss",   "load_store",
    "simd_queue", "engine", "divider_busy", "load_store_busy",  "simd_result", "other"};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_STALL_H_
