// How kernels/softmax.h divides by a row's total. It keeps these steps inline, where they cost what
// TFLM's do.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_SOFTMAX_DIVISOR_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_SOFTMAX_DIVISOR_H_

#include "builtin/kernels/softmax.h"

namespace kbench {

namespace kelvin {

// Dividing is multiplying by `inverse` and shifting right.
struct Divisor {
  int32_t inverse;
  int shift;
};

// For int8 input, from a sum in Q19.
template <typename Out>
inline Divisor SoftmaxDivisor(uint64_t sum) {
  const uint32_t total = sum < INT32_MAX ? sum : INT32_MAX;
  const int zeros = __builtin_clz(total);
  return {OneOverOnePlus((total << zeros) & INT32_MAX), 12 - zeros + 31 - 8 * int{sizeof(Out)}};
}

// For int16 input, from a total in Q15.
inline Divisor TableSoftmaxDivisor(const TableSoftmaxArgs& args, uint32_t total) {
  const int zeros = __builtin_clz(total);
  const int32_t mantissa = ((total << (zeros - 1)) + (1 << 13)) >> 14;
  return {Interpolate(args.reciprocal_table, mantissa - (1 << 16)), 31 - zeros};
}

}  // namespace kelvin

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_SOFTMAX_DIVISOR_H_
