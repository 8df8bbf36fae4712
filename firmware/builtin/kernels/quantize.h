// QUANTIZE and DEQUANTIZE.
#ifndef KBENCH_BUILTIN_KERNELS_QUANTIZE_H_
#define KBENCH_BUILTIN_KERNELS_QUANTIZE_H_

#include "builtin/kernels/elementwise.h"

namespace kbench {

// real = scale * (stored - zero_point)
struct AffineArgs {
  const Tensor* input;
  const Tensor* output;
  float scale;
  int32_t zero_point;
};

struct RequantizeArgs {
  const Tensor* input;
  const Tensor* output;
  int32_t input_offset, output_offset;
  Factor factor;
};

// Converts a whole number, limited to 2^30 either way. Comparing bits spares soft-float calls.
inline int32_t LimitedInteger(float whole) {
  constexpr int32_t kLimit = 1 << 30;
  const int32_t bits = __builtin_bit_cast(int32_t, whole);
  if ((bits & INT32_MAX) < __builtin_bit_cast(int32_t, float{kLimit})) {
    return static_cast<int32_t>(whole);
  }
  return bits < 0 ? -kLimit : kLimit;
}

template <typename T>
void Quantize(const AffineArgs& args) {
  Map<float, T>(args, [&args](float x) {
    return Saturate<T>(LimitedInteger(__builtin_roundf(x / args.scale)) + args.zero_point);
  });
}

// TFLM multiplies in double precision, which is most of this operator's cost without an FPU.
template <typename T>
void Dequantize(const AffineArgs& args) {
  const double scale = args.scale;
  Map<T, float>(args, [scale, zero = args.zero_point](T x) { return scale * (x - zero); });
}

template <typename In, typename Out>
void Requantize(const RequantizeArgs& args) {
  Map<In, Out>(args, [&args](In x) {
    // Unsigned, so that 32-bit values at the ends of their range wrap.
    const auto centred = static_cast<int32_t>(static_cast<uint32_t>(x) + args.input_offset);
    const auto scaled = static_cast<uint32_t>(RescaleSigned(centred, args.factor));
    return Saturate<Out>(static_cast<int32_t>(scaled + args.output_offset));
  });
}

// Between int8_t and uint8_t tensors that stand for the same real numbers.
template <typename In, typename Out>
void FlipSign(const UnaryArgs& args) {
  Map<In, Out>(args, [](In x) { return x + 128; });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_QUANTIZE_H_
