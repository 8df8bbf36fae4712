// The operands of a vector instruction that is about to be executed. It may yet prove illegal, so
// every read stays inside the register file.
#ifndef KBENCH_SIM_CORES_CORALNPU_VECTOR_OPERANDS_H_
#define KBENCH_SIM_CORES_CORALNPU_VECTOR_OPERANDS_H_

#include "cores/coralnpu/vector_word.h"
#include "isa/hart.h"

namespace coralnpu {

constexpr uint32_t kMostRegisterBytes = kMaxVlen / 8;

// A width is log2 of an element's bytes.
struct VectorOperands {
  const Hart& hart;
  const VectorWord word;
  const uint32_t register_shift = __builtin_ctz(hart.isa.vlen / 8);

  uint32_t register_bytes() const { return 1u << register_shift; }
  uint32_t width() const { return (hart.vtype >> 3 & 3) % 3; }
  int lmul_shift() const { return static_cast<int32_t>(hart.vtype << 29) >> 29; }
  uint32_t group_bytes() const { return register_bytes() << 4 >> (4 - lmul_shift()); }
  uint32_t scalar() const {
    return word.funct3() == VectorWord::kIvi ? word.vs1() : hart.x[word.vs1()];
  }

  // The core runs with the least LMUL that holds vl. This is log2 of its registers.
  uint32_t GroupShift(uint32_t element_width) const {
    const uint32_t last = hart.vl ? ((hart.vl << element_width) - 1) >> register_shift : 0;
    return (last >= 1) + (last >= 2) + (last >= 4);
  }

  uint32_t Element(uint32_t group, uint32_t index, uint32_t element_width) const {
    const uint32_t at =
        ((group << register_shift) + (index << element_width)) & ((32u << register_shift) - 1);
    uint32_t value = 0;
    for (uint32_t i = 0; i < 1u << element_width; ++i) value |= uint32_t{hart.v[at + i]} << 8 * i;
    return value;
  }

  bool IsChosen(uint32_t mask, uint32_t index) const {
    return index < hart.vl && Element(mask, index / 8, 0) >> index % 8 & 1;
  }
  bool IsActive(uint32_t index) const {
    return word.is_masked() ? IsChosen(0, index) : index < hart.vl;
  }
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_VECTOR_OPERANDS_H_
