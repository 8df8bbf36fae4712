// e^x - 1 and tanh x in floats, which a bare-metal toolchain's library need not have.
#ifndef KBENCH_BUILTIN_KERNELS_EXP_MINUS_ONE_H_
#define KBENCH_BUILTIN_KERNELS_EXP_MINUS_ONE_H_

#include "builtin/quantized.h"

namespace kbench {

// e^x - 1 for x up to 88, without the cancellation that subtracting would bring near 0.
inline float ExpMinusOne(float x) {
  // ln 2 in two parts, the first so short that its multiples are exact.
  constexpr float kLn2Head = 0x1.62ep-1f, kLn2Tail = 0x1.0bfbe8p-15f;
  static constexpr float kInverseFactorials[] = {1.f / 5040, 1.f / 720, 1.f / 120,
                                                 1.f / 24,   1.f / 6,   1.f / 2};
  if (!(x > -18)) return x < 0 ? -1 : x;
  // x = doublings * ln 2 + rest
  const int doublings = static_cast<int>(x * 1.442695f + __builtin_copysignf(0.5f, x));
  const float rest = doublings ? x - doublings * kLn2Head - doublings * kLn2Tail : x;
  float sum = 1.f / 40320;
  for (const float coefficient : kInverseFactorials) sum = sum * rest + coefficient;
  const float growth = rest + rest * rest * sum;
  if (!doublings) return growth;
  const float power = __builtin_bit_cast(float, (127 + doublings) << 23);
  return power * growth + (power - 1);
}

inline float HyperbolicTangent(float x) {
  const float magnitude = __builtin_fabsf(x);
  if (magnitude > 10) return __builtin_copysignf(1, x);
  const float growth = ExpMinusOne(2 * magnitude);
  return __builtin_copysignf(growth / (growth + 2), x);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_EXP_MINUS_ONE_H_
