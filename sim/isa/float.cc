// Executes RV32F. Each operation is done in the host's double precision, in a way that loses
// nothing that matters, and is then rounded by hand. So the host's modes and flags are never used.
#include <math.h>

#include "isa/hart.h"

namespace {

enum Rounding : uint32_t { kNearestEven, kTowardZero, kDown, kUp, kNearestAway, kDynamic = 7 };
enum Flag : uint32_t {
  kInexact = 1,
  kUnderflow = 2,
  kOverflow = 4,
  kDivideByZero = 8,
  kInvalid = 16,
};

constexpr uint32_t kSign = 1u << 31, kInfinity = 0x7F800000, kQuietNan = 0x7FC00000;
constexpr uint32_t kLeastNormal = 1 << 23;
constexpr int kExtraBits = 52 - 23, kExtraBias = 1023 - 127;  // of a double

bool IsNan(uint32_t a) { return (a & ~kSign) > kInfinity; }
bool IsSignalling(uint32_t a) { return IsNan(a) && (a & ~kSign) < kQuietNan; }
double Widen(uint32_t a) { return __builtin_bit_cast(float, a); }
uint64_t BitsOf(double value) { return __builtin_bit_cast(uint64_t, value); }

// The sum rounded to odd, which can be rounded again to fewer bits with no double rounding.
double StickySum(double a, double b) {
  const double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
  const uint64_t bits = BitsOf(sum), is_inexact = fabs(error) > 0;
  const uint64_t is_too_large = (bits ^ BitsOf(error)) >> 63 & is_inexact;
  return __builtin_bit_cast(double, (bits - is_too_large) | is_inexact);
}

uint32_t Classify(uint32_t a) {
  if (IsNan(a)) return IsSignalling(a) ? 1 << 8 : 1 << 9;
  const uint32_t size = a & ~kSign;
  const int rank = (size > 0) + (size >= kLeastNormal) + (size == kInfinity);
  return 1u << (a & kSign ? 3 - rank : 4 + rank);
}

struct Arithmetic {
  uint32_t& flags;
  const uint32_t rounding;

  // A magnitude without its lowest `bits`.
  uint64_t Shorten(uint64_t size, int bits, bool is_negative) const {
    const uint64_t half = uint64_t{1} << (bits - 1);
    if (rounding == kNearestEven) [[likely]]
      return (size + half - 1 + (size >> bits & 1)) >> bits;
    if (rounding == kNearestAway) return (size + half) >> bits;
    return (rounding == (is_negative ? kDown : kUp) ? size + 2 * half - 1 : size) >> bits;
  }

  // The magnitude of a finite `value` in units of 2^`unit`, of which it has fewer than 2^52.
  uint64_t Quantise(double value, int unit, bool& is_inexact) const {
    const uint64_t bits = BitsOf(value), one = uint64_t{1} << 52;
    const uint64_t significand = value == 0 ? 0 : (bits & (one - 1)) | one;
    const int below = 1023 + 52 + unit - static_cast<int>(bits >> 52 & 0x7FF);
    const int dropped = below < 60 ? below : 60;
    is_inexact = significand << (64 - dropped);
    return Shorten(significand, dropped, bits >> 63);
  }

  // `value` came from the operands a, b and c.
  [[gnu::always_inline]] uint32_t Round(double value, uint32_t a = 0, uint32_t b = 0,
                                        uint32_t c = 0) const {
    const uint64_t bits = BitsOf(value), size = bits << 1 >> 1;
    const uint32_t sign = bits >> 32 & kSign;
    if (size == 0) return sign;
    const int64_t rounded = Shorten(size, kExtraBits, sign) - (int64_t{kExtraBias} << 23);
    if (rounded > kLeastNormal && rounded < kInfinity) [[likely]] {
      flags |= size << (64 - kExtraBits) ? uint32_t{kInexact} : 0;
      return sign | static_cast<uint32_t>(rounded);
    }
    if (isnan(value)) {
      const bool is_new = !IsNan(a) && !IsNan(b) && !IsNan(c);
      if (is_new || IsSignalling(a) || IsSignalling(b) || IsSignalling(c)) flags |= kInvalid;
      return kQuietNan;
    }
    return sign | RoundExtreme(value, rounded);
  }

  // `unbounded` is the rounded magnitude as it would be if the exponent had no limits.
  [[gnu::noinline]] uint32_t RoundExtreme(double value, int64_t unbounded) const {
    if (isinf(value)) return kInfinity;
    if (unbounded >= kInfinity) {
      flags |= kOverflow | kInexact;
      const bool rounds_inward = rounding == kTowardZero || rounding == (value < 0 ? kUp : kDown);
      return kInfinity - rounds_inward;
    }
    bool is_inexact;
    const uint64_t size = Quantise(value, -149, is_inexact);
    if (is_inexact) flags |= unbounded < kLeastNormal ? kUnderflow | kInexact : kInexact;
    return static_cast<uint32_t>(size);
  }

  // An exact zero is negative when rounding down, unless both terms are +0.
  double Sum(double a, double b) const {
    return rounding == kDown ? -StickySum(-a, -b) : StickySum(a, b);
  }

  uint32_t MultiplyAdd(uint32_t a, uint32_t b, uint32_t c) const {
    const double product = Widen(a) * Widen(b);
    if (isnan(product) && !IsNan(a) && !IsNan(b)) flags |= kInvalid;  // even if c is a quiet NaN
    return Round(Sum(product, Widen(c)), a, b, c);
  }

  // An inexact quotient or root of floats is never so near a float, or a tie, as to round to it
  // as a double.
  uint32_t Divide(uint32_t a, uint32_t b) const {
    const double quotient = Widen(a) / Widen(b);
    if (isinf(quotient) && !isinf(Widen(a))) flags |= kDivideByZero;
    return Round(quotient, a, b);
  }

  uint32_t ToInteger(uint32_t a, bool is_unsigned) const {
    const int64_t least = is_unsigned ? 0 : INT32_MIN, most = least + UINT32_MAX;
    bool is_inexact = false;
    int64_t whole = fabs(Widen(a)) < 0x1p33 ? Quantise(Widen(a), 0, is_inexact) : INT64_MAX;
    if (a & kSign && !IsNan(a)) whole = -whole;
    if (whole < least || whole > most) {
      flags |= kInvalid;
      return static_cast<uint32_t>(whole < least ? least : most);
    }
    if (is_inexact) flags |= kInexact;
    return static_cast<uint32_t>(whole);
  }
};

uint32_t Extreme(uint32_t a, uint32_t b, bool is_max) {
  if (IsNan(a)) return IsNan(b) ? kQuietNan : b;
  if (IsNan(b)) return a;
  const bool is_less = Widen(a) < Widen(b) || (a == kSign && b == 0);
  return is_less == is_max ? b : a;
}

// The instructions in which funct3 picks the operation. False if it is reserved.
bool ExecuteUnrounded(Hart& hart, uint32_t word) {
  const uint32_t rd = word >> 7 & 31, rs1 = word >> 15 & 31, rs2 = word >> 20 & 31;
  const uint32_t a = hart.f[rs1], b = hart.f[rs2], funct3 = word >> 12 & 7;
  uint32_t &fd = hart.f[rd], &xd = hart.x[rd ? rd : kDiscard];
  const uint32_t quiet_flags = IsSignalling(a) || IsSignalling(b) ? uint32_t{kInvalid} : 0;
  switch ((word >> 25) << 4 | funct3) {
    case 0x100: fd = (a & ~kSign) | (b & kSign); return true;
    case 0x101: fd = (a & ~kSign) | (~b & kSign); return true;
    case 0x102: fd = a ^ (b & kSign); return true;
    case 0x140:
    case 0x141:
      hart.fflags |= quiet_flags;
      fd = Extreme(a, b, funct3);
      return true;
    case 0x500:
    case 0x501:
      if (IsNan(a) || IsNan(b)) hart.fflags |= kInvalid;
      xd = funct3 ? Widen(a) < Widen(b) : Widen(a) <= Widen(b);
      return true;
    case 0x502:
      hart.fflags |= quiet_flags;
      xd = Widen(a) == Widen(b);
      return true;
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
  const Arithmetic math = {hart.fflags, funct3 == kDynamic ? hart.frm : funct3};
  uint32_t& fd = hart.f[rd];
  if (math.rounding > kNearestAway || word >> 25 & 3) return false;
  if ((word & 0x7F) != 0x53) {
    const uint32_t product_sign = word & 8 ? kSign : 0, addend_sign = word & 4 ? kSign : 0;
    fd = math.MultiplyAdd(a ^ product_sign, b, hart.f[word >> 27] ^ addend_sign);
    return true;
  }
  switch (word >> 25) {
    case 0x00: fd = math.Round(math.Sum(Widen(a), Widen(b)), a, b); return true;
    case 0x04: fd = math.Round(math.Sum(Widen(a), -Widen(b)), a, b); return true;
    case 0x08: fd = math.Round(Widen(a) * Widen(b), a, b); return true;
    case 0x0C: fd = math.Divide(a, b); return true;
    case 0x2C:
      if (rs2 == 0) fd = math.Round(sqrt(Widen(a)), a);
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
