// The products of quantized.h, worked out by sign as TFLM does it. The results are the same. The
// way is longer, which shows in an operator that does little else for each element.
#ifndef KBENCH_BUILTIN_KERNELS_SIGNED_ROUNDING_H_
#define KBENCH_BUILTIN_KERNELS_SIGNED_ROUNDING_H_

#include "builtin/quantized.h"

namespace kbench {

// MultiplyQ31, as a division that truncates.
inline int32_t MultiplySigned(int32_t a, int32_t b) {
  constexpr int64_t kOne = int64_t{1} << 31;
  if (a == INT32_MIN && b == INT32_MIN) return INT32_MAX;
  const int64_t product = int64_t{a} * b;
  const int32_t half = product < 0 ? 1 - kOne / 2 : kOne / 2;
  return static_cast<int32_t>((product + half) / kOne);
}

// Rescale for a factor below 1, which TFLM has inline.
[[gnu::always_inline]] inline int32_t Shrink(int32_t value, Factor factor) {
  return ShiftRightRounded(MultiplySigned(value, factor.multiplier), -factor.shift);
}

// Rescale for any factor, which TFLM reaches by a call.
[[gnu::noinline]] inline int32_t RescaleSigned(int32_t value, Factor factor) {
  const int left = factor.shift > 0 ? factor.shift : 0;
  return Shrink(value << left, {factor.multiplier, factor.shift - left});
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SIGNED_ROUNDING_H_
