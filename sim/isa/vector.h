// What the files that execute Zve32x and Zve32f share: fields, and register groups.
// Tails and inactive elements are always left as they were, which every policy allows.
#ifndef KBENCH_SIM_ISA_VECTOR_H_
#define KBENCH_SIM_ISA_VECTOR_H_

#include <string.h>

#include "isa/bound_vector.h"

// Element widths are given as log2 of their bytes, as in vtype, and LMUL as its log2.
constexpr int kWidest = 2;
constexpr int kMaskWidth = -3;
constexpr uint32_t kIllegalType = 1u << 31;

constexpr int WidthOf(uint32_t vtype) { return vtype >> 3 & 7; }
constexpr int LmulOf(uint32_t vtype) { return static_cast<int32_t>(vtype << 29) >> 29; }
constexpr uint32_t VlmaxOf(uint32_t vtype, uint32_t vlen) {
  return vlen >> (3 + WidthOf(vtype) - LmulOf(vtype));
}

// The registers that hold one operand.
struct Group {
  uint32_t first;
  int width, lmul;

  uint32_t count() const { return lmul > 0 ? 1u << lmul : 1; }
  uint32_t end() const { return first + count(); }
  bool IsValid() const { return width <= kWidest && lmul <= 3 && !(first & (count() - 1)); }
  bool Overlaps(const Group& other) const { return first < other.end() && other.first < end(); }

  // Whether this can be a source for `result`. The overlaps that are allowed are those in which
  // working upwards reads each element before it is overwritten.
  bool CanFeed(const Group& result) const {
    if (!IsValid()) return false;
    if (width == result.width || !Overlaps(result)) return true;
    return width > result.width ? first == result.first : lmul >= 0 && end() == result.end();
  }
};

constexpr Group MaskGroup(uint32_t number) { return {number, kMaskWidth, 0}; }

// Values of funct3: the table of operations, and where the second operand comes from.
enum Form : uint32_t { kIvv, kFvv, kMvv, kIvi, kIvx, kFvf, kMvx, kConfigure };

struct VectorOp {
  Hart& hart;
  const uint32_t word;
  const uint32_t vd = word >> 7 & 31, vs1 = word >> 15 & 31, vs2 = word >> 20 & 31;
  const uint32_t form = word >> 12 & 7, funct6 = word >> 26;
  const bool is_masked = !(word >> 25 & 1);
  const int width = WidthOf(hart.vtype), lmul = LmulOf(hart.vtype);
  const uint32_t vl = hart.vl;

  uint32_t vlmax() const { return VlmaxOf(hart.vtype, hart.isa.vlen); }
  bool has_vector_operand() const { return form <= kMvv; }
  uint32_t UnsignedScalar() const { return form == kIvi ? vs1 : Scalar(); }
  uint32_t Scalar() const {
    return form == kIvi ? (vs1 ^ 16) - 16 : form == kFvf ? hart.f[vs1] : hart.x[vs1];
  }
  uint8_t* Register(uint32_t number) const { return hart.v + number * (hart.isa.vlen / 8); }
  uint8_t* IntegerRegister(uint32_t number) const {
    return reinterpret_cast<uint8_t*>(hart.x + number);
  }

  // With elements that are 2^`wider` times SEW.
  Group GroupAt(uint32_t number, int wider = 0) const {
    return {number, width + wider, lmul + wider};
  }
  bool CanWrite(const Group& result) const {
    return result.IsValid() && !(is_masked && result.first == 0);
  }
  bool IsActive(uint32_t i) const;
};

inline bool Bit(const uint8_t* mask, uint32_t i) { return mask[i / 8] >> i % 8 & 1; }

inline void SetBit(uint8_t* mask, uint32_t i, bool value) {
  mask[i / 8] = static_cast<uint8_t>((mask[i / 8] & ~(1 << i % 8)) | value << i % 8);
}

inline bool VectorOp::IsActive(uint32_t i) const { return !is_masked || Bit(hart.v, i); }

template <typename T>
T Element(const uint8_t* group, size_t i) {
  T value;
  memcpy(&value, group + i * sizeof(T), sizeof(T));
  return value;
}

template <typename T>
void SetElement(uint8_t* group, size_t i, T value) {
  memcpy(group + i * sizeof(T), &value, sizeof(T));
}

// These three take the width at run time, for what is not worth a copy for each type.
inline uint32_t UnsignedElement(const uint8_t* group, uint32_t i, int width) {
  if (width == 0) return group[i];
  return width == 1 ? Element<uint16_t>(group, i) : Element<uint32_t>(group, i);
}

inline int32_t SignedElement(const uint8_t* group, uint32_t i, int width) {
  if (width == 0) return Element<int8_t>(group, i);
  return width == 1 ? Element<int16_t>(group, i) : Element<int32_t>(group, i);
}

inline void SetTruncated(uint8_t* group, uint32_t i, int width, uint32_t value) {
  if (width == 0) return SetElement(group, i, static_cast<uint8_t>(value));
  if (width == 1) return SetElement(group, i, static_cast<uint16_t>(value));
  SetElement(group, i, value);
}

using Handler = BoundVector::Handler;

// Each gives null if the instruction is reserved. The choice must not depend on vl or on the
// contents of a register, since they change while the instruction stays bound.
Handler BindAccess(const VectorOp& op, BoundVector& bound);
Handler BindInteger(const VectorOp& op);   // arithmetic in the forms kIvv, kIvi and kIvx
Handler BindMultiply(const VectorOp& op);  // in kMvv and kMvx
Handler BindFloatForm(const VectorOp& op);

// The handler of an instruction that is checked each time, since that is little of its work.
template <bool kExecute(const VectorOp&)>
Stop Interpret(const BoundVector& bound, Hart& hart, Memory&) {
  return kExecute({hart, bound.word}) ? Stop::kNone : Stop::kIllegalInstruction;
}

// Each is false, having changed nothing, if the instruction is reserved.
bool Gather(const VectorOp& op);
bool Slide(const VectorOp& op);
bool Compress(const VectorOp& op);
bool MoveRegisters(const VectorOp& op);
bool MoveFromScalar(const VectorOp& op);
bool MoveToScalar(const VectorOp& op);
bool CombineMasks(const VectorOp& op);
bool SummariseMask(const VectorOp& op);
bool ScanMask(const VectorOp& op);

#endif  // KBENCH_SIM_ISA_VECTOR_H_
