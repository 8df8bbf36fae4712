// The SIMD registers and both engines' accumulators, and what each instruction does to them.
#ifndef KBENCH_SIM_CORES_KELVIN_SIMD_STATE_H_
#define KBENCH_SIM_CORES_KELVIN_SIMD_STATE_H_

#include "cores/kelvin/decoded.h"
#include "cores/kelvin/lanes.h"
#include "isa/hart.h"

namespace kelvin {

class SimdState {
 public:
  // A load or store leaves one access for each of its steps in hart.vector_effect, even if empty.
  Stop Execute(const Decoded& in, uint32_t pc, Hart& hart, Memory& memory);

 private:
  Stop Transfer(const Decoded& in, Hart& hart, Memory& memory);
  Stop Convolve(const SimdWord& simd, Command command, Hart& hart);
  Stop ConvolveDepthwise(const SimdWord& simd, Command command, Hart& hart);

  alignas(16) Register v_[kRegisters] = {};
  uint32_t sums_[8][8] = {}, depthwise_sums_[4][8] = {};
  bool has_depthwise_sums_ = false;  // the ALUs keep their addends in the same place
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_SIMD_STATE_H_
