// Zve32f, by funct6. Floats have 32 bits, so only conversions from or to halfwords widen or narrow.
#include "isa/float_math.h"
#include "isa/vector_lanes.h"

namespace {

using namespace binary32;
using Word = uint32_t;

// The specification's tables for the two estimates hold the result for the middle of each interval
// of inputs, rounded to seven bits of fraction. This gives that middle.
double Middle(Word a, int fraction_bits) {
  const uint64_t half = uint64_t{1} << (51 - fraction_bits);
  return __builtin_bit_cast(double, (BitsOf(Widen(a)) & -half) | half);
}

double ToSevenBits(double value) {
  constexpr uint64_t kHalf = uint64_t{1} << (51 - 7);
  return __builtin_bit_cast(double, (BitsOf(value) + kHalf) & -(2 * kHalf));
}

constexpr Word kOne = 0x3F800000;

bool IsFiniteNonZero(Word a) { return (a & ~kSign) - 1 < kInfinity - 1; }

Word EstimateReciprocal(const FloatMath& math, Word a) {
  return IsFiniteNonZero(a) ? math.Round(ToSevenBits(1 / Middle(a, 7))) : math.Divide(kOne, a);
}

Word EstimateReciprocalRoot(const FloatMath& math, Word a) {
  if (!IsFiniteNonZero(a) || a & kSign) return math.Divide(kOne, math.Root(a));
  return math.Round(ToSevenBits(1 / sqrt(Middle(a, 6))));
}

// The low bits of the vs1 field of a conversion.
enum Conversion : uint32_t { kSigned = 1, kFromInteger = 2, kTruncating = 6 };

bool Convert(const VectorOp& op) {
  Lanes lanes(op);
  const uint32_t kind = op.vs1 & 6, shape = op.vs1 >> 3;
  const bool is_signed = op.vs1 & kSigned;
  const FloatMath math = {op.hart.fflags, kind == kTruncating ? kTowardZero : op.hart.frm};
  auto to_float = [&](auto a) { return math.Round(a); };
  auto to_integer = [&](Word a) { return math.ToInteger(a, !is_signed, 8 << op.width); };
  if (op.width != (shape ? 1 : 2)) return false;
  if (kind == kFromInteger && shape == 0) {
    return is_signed ? lanes.MapUnary<Word, int32_t>(to_float)
                     : lanes.MapUnary<Word, Word>(to_float);
  }
  if (kind == kFromInteger && shape == 1) {
    return is_signed ? lanes.MapUnary<Word, int16_t>(to_float)
                     : lanes.MapUnary<Word, uint16_t>(to_float);
  }
  if (kind != 0 && kind != kTruncating) return false;
  if (shape == 0) return lanes.MapUnary<Word, Word>(to_integer);
  return shape == 2 && lanes.MapUnary<uint16_t, Word>(to_integer);
}

// The unordered sum is in order too, as on Spike, and makes a NaN canonical even if it is alone.
bool ReduceFloats(const VectorOp& op, const FloatMath& math) {
  if (op.form != kFvv || !op.GroupAt(op.vs2).IsValid()) return false;
  if (!op.vl) return true;
  Word total = Element<Word>(op.Register(op.vs1), 0);
  for (uint32_t i = 0; i < op.vl; ++i) {
    if (!op.IsActive(i)) continue;
    const Word a = Element<Word>(op.Register(op.vs2), i);
    total = op.funct6 & 4 ? math.Extreme(total, a, op.funct6 & 2) : math.Add(total, a);
  }
  if (op.funct6 == 0x01 && IsNan(total)) total = math.Add(total, 0);
  SetElement(op.Register(op.vd), 0, total);
  return true;
}

}  // namespace

bool ExecuteFloatForm(const VectorOp& op) {
  const FloatMath math = {op.hart.fflags, op.hart.frm};
  if (!op.hart.isa.zve32f || math.rounding > kNearestAway) return false;
  if (op.funct6 == 0x12) return Convert(op);
  if (op.width != 2) return false;
  Lanes lanes(op);
  auto map = [&](Word forms, auto f) { return lanes.Map<Word, Word, Word>(forms, f); };
  auto unary = [&](auto f) { return lanes.MapUnary<Word, Word>(f); };
  auto compare = [&](Word forms, auto f) { return lanes.Compare<Word>(forms, f); };
  const bool is_odd = op.funct6 & 1;
  const Word product_sign = is_odd ? kSign : 0,
             addend_sign = is_odd != bool(op.funct6 & 2) ? kSign : 0;
  switch (op.funct6) {
    case 0x00: return map(kVX, [&](Word a, Word b, Word) { return math.Add(a, b); });
    case 0x02: return map(kVX, [&](Word a, Word b, Word) { return math.Add(a, b ^ kSign); });
    case 0x01:
    case 0x03:
    case 0x05:
    case 0x07: return ReduceFloats(op, math);
    case 0x04: return map(kVX, [&](Word a, Word b, Word) { return math.Extreme(a, b, false); });
    case 0x06: return map(kVX, [&](Word a, Word b, Word) { return math.Extreme(a, b, true); });
    case 0x08: return map(kVX, [](Word a, Word b, Word) { return WithSignOf(a, b); });
    case 0x09: return map(kVX, [](Word a, Word b, Word) { return WithSignOf(a, ~b); });
    case 0x0A: return map(kVX, [](Word a, Word b, Word) { return WithSignOf(a, a ^ b); });
    case 0x0E:
    case 0x0F: return op.form == kFvf && Slide(op);
    case 0x10:
      if (op.form == kFvf) return MoveFromScalar(op);
      if (op.is_masked || op.vs1) return false;
      op.hart.f[op.vd] = Element<Word>(op.Register(op.vs2), 0);
      return true;
    case 0x13:
      if (op.vs1 == 0) return unary([&](Word a) { return math.Root(a); });
      if (op.vs1 == 4) return unary([&](Word a) { return EstimateReciprocalRoot(math, a); });
      if (op.vs1 == 5) return unary([&](Word a) { return EstimateReciprocal(math, a); });
      return op.vs1 == 16 && unary(Classify);
    case 0x17: return op.form == kFvf && ComputeInteger(op);
    case 0x18: return compare(kVX, [&](Word a, Word b) { return math.IsEqual(a, b); });
    case 0x19: return compare(kVX, [&](Word a, Word b) { return math.IsLess(a, b, true); });
    case 0x1B: return compare(kVX, [&](Word a, Word b) { return math.IsLess(a, b, false); });
    case 0x1C: return compare(kVX, [&](Word a, Word b) { return !math.IsEqual(a, b); });
    case 0x1D: return compare(kX, [&](Word a, Word b) { return math.IsLess(b, a, false); });
    case 0x1F: return compare(kX, [&](Word a, Word b) { return math.IsLess(b, a, true); });
    case 0x20: return map(kVX, [&](Word a, Word b, Word) { return math.Divide(a, b); });
    case 0x21: return map(kX, [&](Word a, Word b, Word) { return math.Divide(b, a); });
    case 0x24: return map(kVX, [&](Word a, Word b, Word) { return math.Multiply(a, b); });
    case 0x27: return map(kX, [&](Word a, Word b, Word) { return math.Add(b, a ^ kSign); });
    case 0x28:
    case 0x29:
    case 0x2A:
    case 0x2B:
      return map(kVX, [&](Word a, Word b, Word d) {
        return math.MultiplyAdd(b ^ product_sign, d, a ^ addend_sign);
      });
    case 0x2C:
    case 0x2D:
    case 0x2E:
    case 0x2F:
      return map(kVX, [&](Word a, Word b, Word d) {
        return math.MultiplyAdd(b ^ product_sign, a, d ^ addend_sign);
      });
    default: return false;
  }
}
