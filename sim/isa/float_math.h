// Single-precision arithmetic on bit patterns, for scalars and vectors. Each operation is done in
// the host's double precision, in a way that loses nothing that matters, and is then rounded by
// hand. So the host's mode is never changed, and its flags are never read.
#ifndef KBENCH_SIM_ISA_FLOAT_MATH_H_
#define KBENCH_SIM_ISA_FLOAT_MATH_H_

#include <math.h>
#include <stdint.h>

namespace binary32 {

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

inline bool IsNan(uint32_t a) { return (a & ~kSign) > kInfinity; }
inline bool IsSignalling(uint32_t a) { return IsNan(a) && (a & ~kSign) < kQuietNan; }
inline double Widen(uint32_t a) { return __builtin_bit_cast(float, a); }
inline uint64_t BitsOf(double value) { return __builtin_bit_cast(uint64_t, value); }

// In the order of the numbers, with -0 below +0.
inline int32_t Rank(uint32_t a) { return static_cast<int32_t>(a & kSign ? a ^ ~kSign : a); }

// The sum rounded to odd, which can be rounded again to fewer bits with no double rounding.
inline double StickySum(double a, double b) {
  const double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
  const uint64_t bits = BitsOf(sum), is_inexact = fabs(error) > 0;
  const uint64_t is_too_large = (bits ^ BitsOf(error)) >> 63 & is_inexact;
  return __builtin_bit_cast(double, (bits - is_too_large) | is_inexact);
}

inline uint32_t Classify(uint32_t a) {
  if (IsNan(a)) return IsSignalling(a) ? 1 << 8 : 1 << 9;
  const uint32_t size = a & ~kSign;
  const int rank = (size > 0) + (size >= kLeastNormal) + (size == kInfinity);
  return 1u << (a & kSign ? 3 - rank : 4 + rank);
}

// A quick one has no branches, so that it can be vectorised. It rounds only to nearest even, and
// sets kUnsure if a result is not an ordinary number, in which case nothing that it gave counts.
template <bool kIsQuick>
struct BasicMath {
  static constexpr uint32_t kUnsure = 1 << 5;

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

  uint32_t RoundOnHost(double value) const {
    const float rounded = static_cast<float>(value);
    const uint32_t bits = __builtin_bit_cast(uint32_t, rounded), size = bits & ~kSign;
    const bool is_inexact = rounded != value;
    const bool is_unsure = (size >= kInfinity) | ((size <= kLeastNormal) & is_inexact);
    flags |= is_inexact * kInexact | is_unsure * kUnsure;
    return bits;
  }

  // `value` came from the operands a, b and c.
  [[gnu::always_inline]] uint32_t Round(double value, uint32_t a = 0, uint32_t b = 0,
                                        uint32_t c = 0) const {
    if constexpr (kIsQuick) return RoundOnHost(value);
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
    return !kIsQuick && rounding == kDown ? -StickySum(-a, -b) : StickySum(a, b);
  }

  uint32_t Add(uint32_t a, uint32_t b) const { return Round(Sum(Widen(a), Widen(b)), a, b); }
  uint32_t Multiply(uint32_t a, uint32_t b) const { return Round(Widen(a) * Widen(b), a, b); }
  uint32_t Root(uint32_t a) const { return Round(sqrt(Widen(a)), a); }

  uint32_t MultiplyAdd(uint32_t a, uint32_t b, uint32_t c) const {
    const double product = Widen(a) * Widen(b);
    if (!kIsQuick && isnan(product) && !IsNan(a) && !IsNan(b))
      flags |= kInvalid;  // even if c is a quiet NaN
    return Round(Sum(product, Widen(c)), a, b, c);
  }

  // An inexact quotient or root of floats is never so near a float, or a tie, as to round to it
  // as a double.
  uint32_t Divide(uint32_t a, uint32_t b) const {
    const double quotient = Widen(a) / Widen(b);
    if (!kIsQuick && isinf(quotient) && !isinf(Widen(a))) flags |= kDivideByZero;
    return Round(quotient, a, b);
  }

  uint32_t ToInteger(uint32_t a, bool is_unsigned, int bits = 32) const {
    const int64_t values = int64_t{1} << bits;
    const int64_t least = is_unsigned ? 0 : -values / 2, most = least + values - 1;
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

  uint32_t Extreme(uint32_t a, uint32_t b, bool is_max) const {
    if constexpr (kIsQuick) {
      flags |= IsNan(a) * kUnsure | IsNan(b) * kUnsure;
    } else if (IsNan(a) || IsNan(b)) {
      if (IsSignalling(a) || IsSignalling(b)) flags |= kInvalid;
      return !IsNan(a) ? a : !IsNan(b) ? b : kQuietNan;
    }
    const bool is_less = Rank(a) < Rank(b);
    return is_less == is_max ? b : a;
  }

  bool IsEqual(uint32_t a, uint32_t b) const {
    if (IsSignalling(a) || IsSignalling(b)) flags |= kInvalid;
    return Widen(a) == Widen(b);
  }

  bool IsLess(uint32_t a, uint32_t b, bool or_equal) const {
    if (IsNan(a) || IsNan(b)) flags |= kInvalid;
    return or_equal ? Widen(a) <= Widen(b) : Widen(a) < Widen(b);
  }
};

using FloatMath = BasicMath<false>;

inline uint32_t WithSignOf(uint32_t a, uint32_t b) { return (a & ~kSign) | (b & kSign); }

}  // namespace binary32

#endif  // KBENCH_SIM_ISA_FLOAT_MATH_H_
