// What a vector instruction's word alone says about its timing.
#ifndef KBENCH_SIM_CORES_CORALNPU_VECTOR_WORD_H_
#define KBENCH_SIM_CORES_CORALNPU_VECTOR_WORD_H_

#include <stdint.h>

namespace coralnpu {

// clang-format off
enum class VectorKind : uint8_t {
  kLogic, kAdd, kCompare, kMultiply, kDivide, kReduce, kSlide, kGather, kCompress,
  kMaskLogic, kExtend, kMoveWhole, kScalarMove, kMaskUnary,
  kFloat, kFloatCompare, kFloatDivide, kFloatEstimate, kFloatReduce,
};
// clang-format on

struct VectorClass {
  // What is wide has elements of twice SEW. In a unary instruction, vs1 is part of the opcode.
  enum Trait : uint8_t {
    kWideResult = 1,
    kWideSource = 2,
    kWideSum = 4,
    kAccumulates = 8,
    kUnary = 16,
  };

  VectorKind kind;
  uint8_t traits = 0;
};

struct VectorWord {
  enum Format : uint32_t { kIvv, kFvv, kMvv, kIvi, kIvx, kFvf, kMvx, kConfigure };
  enum Addressing : uint32_t { kUnitStride, kUnordered, kStrided, kOrdered };
  static constexpr uint32_t kPopulationCount = 0x10, kIota = 0x10, kIndex = 0x11;  // in vs1

  uint32_t bits;

  uint32_t vd() const { return bits >> 7 & 31; }
  uint32_t vs1() const { return bits >> 15 & 31; }
  uint32_t vs2() const { return bits >> 20 & 31; }
  uint32_t funct3() const { return bits >> 12 & 7; }
  uint32_t funct6() const { return bits >> 26; }
  bool is_masked() const { return !(bits >> 25 & 1); }
  bool is_memory() const { return (bits & 0x7F) != 0x57; }
  bool is_configuration() const { return !is_memory() && funct3() == kConfigure; }

  // For a load or store. A width is log2 of an element's bytes.
  bool is_store() const { return bits & 0x20; }
  uint32_t addressing() const { return funct6() & 3; }
  bool is_indexed() const { return funct6() & 1; }
  bool is_whole_registers() const { return addressing() == kUnitStride && vs2() == 8; }
  bool is_mask_bytes() const { return addressing() == kUnitStride && vs2() == 11; }
  uint32_t encoded_width() const { return funct3() & 3; }
  uint32_t fields() const { return (bits >> 29) + 1; }

  // For the rest.
  bool has_vs1() const { return funct3() <= kMvv; }
  bool has_float_scalar() const {
    return !is_memory() && (funct3() == kFvf || (funct3() == kFvv && funct6() == 0x10));
  }
  bool has_halfword_indices() const { return funct3() == kIvv && funct6() == 0x0E; }
  VectorClass Class() const;

  // The scalar core itself reads vl, vtype or vstart to dispatch these.
  bool NeedsConfiguration() const;
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_VECTOR_WORD_H_
