// Executes RV32F.
#include "isa/float_math.h"
#include "isa/hart.h"

namespace {

using namespace binary32;

// The instructions in which funct3 picks the operation. False if it is reserved.
bool ExecuteUnrounded(Hart& hart, uint32_t word) {
  const uint32_t rd = word >> 7 & 31, rs1 = word >> 15 & 31, rs2 = word >> 20 & 31;
  const uint32_t a = hart.f[rs1], b = hart.f[rs2], funct3 = word >> 12 & 7;
  uint32_t &fd = hart.f[rd], &xd = hart.x[rd ? rd : kDiscard];
  const FloatMath math = {hart.fflags, kNearestEven};
  switch ((word >> 25) << 4 | funct3) {
    case 0x100: fd = WithSignOf(a, b); return true;
    case 0x101: fd = WithSignOf(a, ~b); return true;
    case 0x102: fd = WithSignOf(a, a ^ b); return true;
    case 0x140:
    case 0x141: fd = math.Extreme(a, b, funct3); return true;
    case 0x500:
    case 0x501: xd = math.IsLess(a, b, !funct3); return true;
    case 0x502: xd = math.IsEqual(a, b); return true;
    case 0x700:
    case 0x701:
      if (rs2 == 0) xd = funct3 ? Classify(a) : a;
      return rs2 == 0;
    case 0x780:
      if (rs2 == 0) fd = hart.x[rs1];
      return rs2 == 0;
    default: return false;
  }
}

bool ExecuteAny(Hart& hart, uint32_t word) {
  const uint32_t rd = word >> 7 & 31, rs1 = word >> 15 & 31, rs2 = word >> 20 & 31;
  const uint32_t a = hart.f[rs1], b = hart.f[rs2], funct3 = word >> 12 & 7;
  const FloatMath math = {hart.fflags, funct3 == kDynamic ? hart.frm : funct3};
  uint32_t& fd = hart.f[rd];
  if (math.rounding > kNearestAway || word >> 25 & 3) return false;
  if ((word & 0x7F) != 0x53) {
    const uint32_t product_sign = word & 8 ? kSign : 0, addend_sign = word & 4 ? kSign : 0;
    fd = math.MultiplyAdd(a ^ product_sign, b, hart.f[word >> 27] ^ addend_sign);
    return true;
  }
  switch (word >> 25) {
    case 0x00: fd = math.Add(a, b); return true;
    case 0x04: fd = math.Add(a, b ^ kSign); return true;
    case 0x08: fd = math.Multiply(a, b); return true;
    case 0x0C: fd = math.Divide(a, b); return true;
    case 0x2C:
      if (rs2 == 0) fd = math.Root(a);
      return rs2 == 0;
    case 0x60:
      if (rs2 < 2) hart.x[rd ? rd : kDiscard] = math.ToInteger(a, rs2);
      return rs2 < 2;
    case 0x68:
      if (rs2 == 0) fd = math.Round(static_cast<int32_t>(hart.x[rs1]));
      if (rs2 == 1) fd = math.Round(hart.x[rs1]);
      return rs2 < 2;
    default: return ExecuteUnrounded(hart, word);
  }
}

}  // namespace

Stop ExecuteFloat(Hart& hart, uint32_t word) {
  return ExecuteAny(hart, word) ? Stop::kNone : Stop::kIllegalInstruction;
}
