// Executes the instructions that are Kelvin's own, or that it runs in its own way.
#ifndef KBENCH_SIM_CORES_KELVIN_EXECUTOR_H_
#define KBENCH_SIM_CORES_KELVIN_EXECUTOR_H_

#include "cores/kelvin/log_port.h"
#include "cores/kelvin/simd_state.h"

namespace kelvin {

class Executor {
 public:
  Stop Execute(const Decoded& in, Hart& hart, Memory& memory, Effect& effect);

 private:
  SimdState simd_;
  LogPort log_;
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_EXECUTOR_H_
