// e^x - 1 and tanh x in floats, which a bare-metal toolchain's library need not have.
#ifndef KBENCH_BUILTIN_KERNELS_EXP_MINUS_ONE_H_
#define KBENCH_BUILTIN_KERNELS_EXP_MINUS_ONE_H_

#include "builtin/quantized.h"

namespace kbench {

// Taylor's series, for x within ln 2 / 2 of 0.
inline float ExpMinusOneNearZero(float x) {
  static constexpr float kInverseFactorials[] = {1.f / 5040, 1.f / 720, 1.f / 120,
                                                 1.f / 24,   1.f / 6,   1.f / 2};
  float sum = 1.f / 40320;
  for (const float coefficient : kInverseFactorials) sum = sum * x + coefficient;
  return x + x * x * sum;
}

// e^x - 1 for x up to 88, without the cancellation that subtracting would bring near 0.
inline float ExpMinusOne(float x) {
  // ln 2 in two parts, the first so short that its multiples are exact.
  constexpr float kLn2Head = 0x1.62ep-1f, kLn2Tail = 0x1.0bfbe8p-15f;
  if (!(x > -18)) return x < 0 ? -1 : x;
  if (__builtin_fabsf(x) < kLn2Head / 2) return ExpMinusOneNearZero(x);
  // x = doublings * ln 2 + rest + lost, the last being what rounding took from `rest`
  const int doublings = static_cast<int>(x * 1.442695f + __builtin_copysignf(0.5f, x));
  const float coarse = x - doublings * kLn2Head, tail = doublings * kLn2Tail;
  const float rest = coarse - tail, lost = coarse - rest - tail;
  const float power = __builtin_bit_cast(float, (127 + doublings) << 23);
  return power * (ExpMinusOneNearZero(rest) + lost) + (power - 1);
}

inline float HyperbolicTangent(float x) {
  const float magnitude = __builtin_fabsf(x);
  if (magnitude > 10) return __builtin_copysignf(1, x);
  const float growth = ExpMinusOne(2 * magnitude);
  // Near 1, working out the small distance from it keeps the last bit right.
  return __builtin_copysignf(growth > 2 ? 1 - 2 / (growth + 2) : growth / (growth + 2), x);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_EXP_MINUS_ONE_H_
