// A SIMD instruction in the pipeline: its unit, and the registers that each of its steps uses.
#ifndef KBENCH_SIM_CORES_KELVIN_SIMD_WORK_H_
#define KBENCH_SIM_CORES_KELVIN_SIMD_WORK_H_

#include "cores/kelvin/simd_word.h"
#include "engine/cycles.h"
#include "isa/hart.h"

namespace kelvin {

using RegisterSet = uint64_t;

enum Unit : uint8_t { kFirstAlu, kSecondAlu, kAccessUnit, kEngine, kUnits };

struct SimdWork {
  struct Step {
    RegisterSet reads, writes;
    RegisterSet held;  // what it and the later steps read
    uint32_t address, length;
  };

  void Plan(const SimdWord& word, Command command, const VectorEffect& effect);

  RegisterSet reads() const { return steps[0].held; }

  SimdOp op;
  Unit unit;  // kFirstAlu stands for either
  bool takes_both_alus, is_store;
  uint32_t pc, step_count, next_step;
  Time arrival;  // in the queue
  RegisterSet writes;
  RegisterSet unguarded;  // sources that the RTL does not wait for properly
  Step steps[16];
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_SIMD_WORK_H_
