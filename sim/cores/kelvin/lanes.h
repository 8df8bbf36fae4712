// The SIMD instructions that the two ALUs run, but for those of the depthwise engine.
#ifndef KBENCH_SIM_CORES_KELVIN_LANES_H_
#define KBENCH_SIM_CORES_KELVIN_LANES_H_

#include "cores/kelvin/simd_word.h"

namespace kelvin {

using Register = uint8_t[kRegisterBytes];

// In the quad layout, byte j belongs to word j / 4 of register kQuad[j % 4].
constexpr uint32_t kQuad[] = {0, 2, 1, 3};

void ExecuteLanes(const SimdWord& simd, uint32_t scalar, Register* v);

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_LANES_H_
