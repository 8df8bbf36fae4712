// A SIMD instruction's fields, decoded by the rows of instructions.def.
#ifndef KBENCH_SIM_CORES_KELVIN_SIMD_WORD_H_
#define KBENCH_SIM_CORES_KELVIN_SIMD_WORD_H_

#include <stdint.h>

namespace kelvin {

constexpr uint32_t kRegisters = 64, kRegisterBytes = 32;
constexpr uint32_t kAccumulatorRegister = 48;  // the first of the eight that vcget writes

enum class SimdOp : uint8_t {
#define KELVIN_SIMD(enumerator, ...) enumerator,
#include "cores/kelvin/instructions.def"
#undef KELVIN_SIMD
};

struct SimdWord {
  SimdOp op;
  uint8_t variant;  // what it adds to the row's func2
  uint8_t lane_bytes;
  uint8_t count;         // of registers in an operand: 4 if it is stripmined, and otherwise 1
  uint8_t vd, vs1, vs2;  // an engine's vs3 is in vs2
  bool has_scalar;       // in place of vs2

  bool is_access() const { return op == SimdOp::kVld || is_store(); }
  bool is_store() const { return op == SimdOp::kVst || op == SimdOp::kVstq; }
  bool has_length() const { return variant & 1; }
  bool has_stride() const { return variant & 2; }
  bool increments() const { return variant & 4; }

  // How many operands' worth of registers it writes from vd on, and reads from vs1 on.
  uint32_t results() const;
  uint32_t first_sources() const;
};

inline bool IsSimd(uint32_t word) { return (word & 3) != 3 || (word & 31) == 31; }

// Gives why the core cannot run it, or null.
const char* DecodeSimd(uint32_t word, SimdWord& simd);

// The command word of either engine.
struct Command {
  uint32_t word;

  uint32_t mode() const { return word & 3; }
  uint32_t start() const { return word >> 2 & 31; }
  uint32_t stop() const { return word >> 7 & 31; }
  uint32_t sparsity() const { return word >> 2 & 3; }
  int data_offset() const { return static_cast<int32_t>(word << 11) >> 23; }
  bool is_data_signed() const { return word >> 21 & 1; }
  int weight_offset() const { return static_cast<int32_t>(word << 1) >> 23; }
  bool is_weight_signed() const { return word >> 31; }

  // Which register, from vs1, is the depthwise engine's previous, current or next.
  uint32_t TapRegister(uint32_t tap) const {
    constexpr uint8_t kFromSeven[][3] = {{1, 0, 2}, {1, 2, 0}, {3, 4, 0}, {5, 6, 0}, {7, 8, 0},
                                         {2, 0, 1}, {4, 0, 1}, {6, 0, 1}, {8, 0, 1}};
    const uint32_t base = word >> 4 & 15;
    return base < 7 ? base + tap : kFromSeven[base - 7][tap];
  }
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_SIMD_WORD_H_
