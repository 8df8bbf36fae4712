// e^x and 1/x in 32-bit fixed point. Qn has n bits after the point. Every rounding matters.
#ifndef KBENCH_BUILTIN_KERNELS_EXPONENTIAL_H_
#define KBENCH_BUILTIN_KERNELS_EXPONENTIAL_H_

#include "builtin/kernels/signed_rounding.h"

namespace kbench {

consteval int32_t ToFixed(double real, int fraction_bits) {
  return static_cast<int32_t>(real * (int64_t{1} << fraction_bits) + (real < 0 ? -0.5 : 0.5));
}

// e^-x in Q31, from the series for e^x.
consteval int32_t DecayQ31(double x) {
  double sum = 1, term = 1;
  for (int n = 1; n < 100; ++n) sum += term *= x / n;
  return ToFixed(1 / sum, 31);
}

inline int LeadingZeros(uint32_t value) { return value ? __builtin_clz(value) : 32; }

// Without branches, like TFLM's, which is written to suit vectors too.
inline int32_t ShiftLeftSaturated(int32_t value, int bits) {
  const int32_t limit = INT32_MAX >> bits;
  const int32_t too_high = -(value > limit), too_low = -(value < -limit);
  return (value << bits & ~(too_high | too_low)) | (too_high & INT32_MAX) | (too_low & INT32_MIN);
}

// (a + b) / 2, with a half rounded away from zero.
inline int32_t Midpoint(int32_t a, int32_t b) {
  const int64_t sum = int64_t{a} + b;
  return static_cast<int32_t>((sum < 0 ? sum - 1 : sum + 1) / 2);
}

// e^x for x in [-1/4, 0), both in Q31: Taylor's series of degree 4 about -1/8.
inline int32_t ExpNearZero(int32_t x) {
  constexpr int32_t kAtCentre = DecayQ31(0.125);
  const int32_t d = x + ToFixed(0.125, 31);
  const int32_t square = MultiplySigned(d, d);
  const int32_t cube = MultiplySigned(square, d);
  const int32_t fourth = MultiplySigned(square, square);
  const int32_t tail = MultiplySigned(cube + ShiftRightRounded(fourth, 2), ToFixed(1.0 / 3, 31));
  return kAtCentre + MultiplySigned(kAtCentre, d + ShiftRightRounded(square + tail, 1));
}

// e^x in Q31, for x <= 0. Each set bit of the whole quarters in -x contributes a constant factor.
template <int kFractionBits>
int32_t ExpOfNegative(int32_t x) {
  static constexpr int32_t kDecays[] = {DecayQ31(0.25), DecayQ31(0.5), DecayQ31(1), DecayQ31(2),
                                        DecayQ31(4),    DecayQ31(8),   DecayQ31(16)};
  constexpr int kQuarterBit = kFractionBits - 2;
  static_assert(31 - kQuarterBit <= sizeof kDecays / sizeof *kDecays);
  const int32_t quarters = ~x >> kQuarterBit;
  const int32_t rest = x + (quarters << kQuarterBit);
  int32_t result = ExpNearZero(rest << (31 - kFractionBits));
  for (int bit = 0; bit < 31 - kQuarterBit; ++bit) {
    if (quarters >> bit & 1) result = MultiplySigned(result, kDecays[bit]);
  }
  return x == 0 ? INT32_MAX : result;
}

// 2 / (1 + x) in Q29, for x in [0, 1) in Q31: Newton's method from the best linear guess.
inline int32_t TwoOverOnePlus(int32_t x) {
  const int32_t divisor = Midpoint(x, INT32_MAX);
  int32_t guess = ToFixed(48.0 / 17, 29) + MultiplySigned(divisor, ToFixed(-32.0 / 17, 29));
  for (int step = 0; step < 3; ++step) {
    const int32_t error = ToFixed(1, 29) - MultiplySigned(divisor, guess);
    // Unsigned, since DIV's divisor of 0 makes it wrap.
    guess += static_cast<uint32_t>(ShiftLeftSaturated(MultiplySigned(guess, error), 2));
  }
  return guess;
}

// 1 / (1 + x) for x in [0, 1), both in Q31.
inline int32_t OneOverOnePlus(int32_t x) { return ShiftLeftSaturated(TwoOverOnePlus(x), 1); }

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_EXPONENTIAL_H_
