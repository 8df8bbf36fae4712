// 1 / sqrt(x) and ln x in 32-bit fixed point. Every rounding matters.
#ifndef KBENCH_BUILTIN_KERNELS_ROOTS_H_
#define KBENCH_BUILTIN_KERNELS_ROOTS_H_

#include "builtin/kernels/exponential.h"

namespace kbench {

constexpr double kFourthRootOfTwo = 1.189207115002721;
constexpr int32_t kRootOfHalf = ToFixed(1 / (kFourthRootOfTwo * kFourthRootOfTwo), 31);

// 2^fraction_bits / sqrt(x), by Newton's method. An x below 1 counts as 1.
inline Factor InverseRoot(int32_t x, int fraction_bits) {
  if (x <= 1) return {INT32_MAX, fraction_bits};
  // x = mantissa * 4^-pairs, with the mantissa from 2^27 up to 2^29
  const int pairs = (LeadingZeros(x) - 3) >> 1;
  const int32_t mantissa = pairs < 0 ? x >> 2 : x << 2 * pairs;
  const int32_t half = ShiftRightRounded(mantissa >> 1, 1);
  int32_t guess = ToFixed(1, 28);
  for (int step = 0; step < 5; ++step) {
    const int32_t cube = ShiftLeftSaturated(MultiplySigned(MultiplySigned(guess, guess), guess), 6);
    guess =
        ShiftLeftSaturated(MultiplySigned(guess, ToFixed(1.5, 28)) - MultiplySigned(half, cube), 3);
  }
  const int32_t root = MultiplySigned(guess, kRootOfHalf);
  const int exponent = pairs - 11;
  if (exponent > 0) return {root << exponent, fraction_bits};
  return {root, exponent + fraction_bits};
}

// ln x in Q26, for x >= 1 in Q19.
inline int32_t Logarithm(int32_t x) {
  constexpr double kRoot = kFourthRootOfTwo;
  constexpr int32_t kCentre = ToFixed(1 / kRoot, 31);
  // x = mantissa / centre * 2^exponent. Of two splits, half an octave apart, the one is kept
  // whose mantissa did not saturate, and so lies within a quarter of an octave of the centre.
  const int spare = LeadingZeros(x) - 1;
  const int spare_if_lowered = LeadingZeros(MultiplySigned(x, kRootOfHalf)) - 1;
  const int32_t raised = ShiftLeftSaturated(MultiplySigned(x << spare, kRootOfHalf), 1);
  const int32_t plain = ShiftLeftSaturated(x, spare_if_lowered);
  const int32_t mantissa = raised < plain ? raised : plain;
  const int quarters = spare_if_lowered > spare ? 45 - 4 * spare : 47 - 4 * spare;

  // ln(mantissa / centre), as a ratio of cubics in twice the distance from the centre.
  const int32_t d = 2 * (mantissa - kCentre), square = MultiplySigned(d, d);
  const int32_t middle = Midpoint(mantissa, kCentre);
  const int32_t above = MultiplySigned(d, mantissa) +
                        MultiplySigned(MultiplySigned(d, square), ToFixed(kRoot * 11 / 240, 31));
  const int32_t inner =
      ToFixed(2 / kRoot - kRoot, 31) + d + MultiplySigned(square, ToFixed(kRoot / 20, 31));
  const int32_t below = MultiplySigned(middle, inner) + MultiplySigned(d, ToFixed(kRoot / 4, 31));
  const int32_t fine = MultiplySigned(ShiftRightRounded(above, 6), OneOverOnePlus(below));
  return 2 * (MultiplySigned(quarters << 23, ToFixed(0.6931471805599453, 31)) + fine);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_ROOTS_H_
