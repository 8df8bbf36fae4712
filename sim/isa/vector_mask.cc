// Instructions whose sources are masks.
#include "isa/vector.h"

namespace {

// Values of the vs1 field.
enum Summary : uint32_t { kCount = 16, kFindFirst };
enum Scan : uint32_t { kBeforeFirst = 1, kOnlyFirst, kIncludingFirst, kIota = 16, kIndex };

bool MarkFirst(const VectorOp& op) {
  if (op.vd == op.vs2 || !op.CanWrite(MaskGroup(op.vd))) return false;
  bool was_found = false;
  for (uint32_t i = 0; i < op.vl; ++i) {
    if (!op.IsActive(i)) continue;
    const bool is_set = Bit(op.Register(op.vs2), i);
    SetBit(op.Register(op.vd), i, !was_found && op.vs1 & (is_set ? kOnlyFirst : kBeforeFirst));
    was_found |= is_set;
  }
  return true;
}

bool Number(const VectorOp& op) {
  const Group result = op.GroupAt(op.vd);
  const bool is_index = op.vs1 == kIndex;
  if (!op.CanWrite(result) || (is_index ? op.vs2 != 0 : result.Overlaps(MaskGroup(op.vs2)))) {
    return false;
  }
  for (uint32_t i = 0, count = 0; i < op.vl; ++i) {
    if (!op.IsActive(i)) continue;
    SetTruncated(op.Register(op.vd), i, op.width, is_index ? i : count);
    count += Bit(op.Register(op.vs2), i);
  }
  return true;
}

}  // namespace

bool CombineMasks(const VectorOp& op) {
  // Bit 2a + b is the result, for andn, and, or, xor, orn, nand, nor and xnor.
  constexpr uint8_t kTruthTables[] = {0b0100, 0b1000, 0b1110, 0b0110,
                                      0b1101, 0b0111, 0b0001, 0b1001};
  if (op.is_masked) return false;
  uint8_t *d = op.Register(op.vd), *a = op.Register(op.vs2), *b = op.Register(op.vs1);
  for (uint32_t i = 0; i < op.vl; ++i) {
    SetBit(d, i, kTruthTables[op.funct6 & 7] >> (2 * Bit(a, i) + Bit(b, i)) & 1);
  }
  return true;
}

bool SummariseMask(const VectorOp& op) {
  if (op.vs1 != kCount && op.vs1 != kFindFirst) return false;
  uint32_t count = 0, first = ~0u;
  for (uint32_t i = 0; i < op.vl; ++i) {
    if (op.IsActive(i) && Bit(op.Register(op.vs2), i) && count++ == 0) first = i;
  }
  if (op.vd) op.hart.x[op.vd] = op.vs1 == kCount ? count : first;
  return true;
}

bool ScanMask(const VectorOp& op) {
  if (op.vs1 >= kBeforeFirst && op.vs1 <= kIncludingFirst) return MarkFirst(op);
  return (op.vs1 == kIota || op.vs1 == kIndex) && Number(op);
}
