// PRELU: a leaky RELU whose slopes are a tensor, which is the right operand.
#ifndef KBENCH_BUILTIN_KERNELS_PRELU_H_
#define KBENCH_BUILTIN_KERNELS_PRELU_H_

#include "builtin/kernels/broadcast.h"
#include "builtin/kernels/elementwise.h"

namespace kbench {

struct QuantizedPreluArgs {
  Operands operands;
  OperandOffsets offsets;
  Factor factor;
  Factor leak_factor;  // for an input below zero, times its slope
};

template <typename T>
void Prelu(const BinaryArgs& args) {
  Combine<T>(args.operands, [](T x, T slope) { return x >= 0 ? x : x * slope; });
}

template <typename T>
inline T Leak(const QuantizedPreluArgs& args, T stored, int8_t slope) {
  const int32_t x = stored + args.offsets.left;
  const int32_t value = x < 0 ? RescaleSigned(x * (slope + args.offsets.right), args.leak_factor)
                              : RescaleSigned(x, args.factor);
  return Saturate<T>(value + args.offsets.output);
}

template <typename T>
void QuantizedPrelu(const QuantizedPreluArgs& args) {
  Combine<T, T, int8_t>(args.operands, [&args](T x, int8_t slope) { return Leak(args, x, slope); });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_PRELU_H_
