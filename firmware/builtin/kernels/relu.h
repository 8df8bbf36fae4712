// RELU, RELU6 and LEAKY_RELU.
#ifndef KBENCH_BUILTIN_KERNELS_RELU_H_
#define KBENCH_BUILTIN_KERNELS_RELU_H_

#include "builtin/kernels/elementwise.h"

namespace kbench {

struct LeakyReluArgs {
  const Tensor* input;
  const Tensor* output;
  float alpha;
};

struct QuantizedReluArgs {
  const Tensor* input;
  const Tensor* output;
  int32_t input_offset, output_offset;
  Factor factor;
};

struct QuantizedRelu6Args {
  const Tensor* input;
  const Tensor* output;
  int32_t zero, six;
};

struct QuantizedLeakyReluArgs {
  const Tensor* input;
  const Tensor* output;
  int32_t input_offset, output_offset;
  Factor factor;
  Factor leak_factor;  // for inputs below zero; never negative
  int32_t leak_sign;   // alpha's, applied after rounding
};

template <typename T>
void Relu(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return x < 0 ? 0 : x; });
}

template <typename T>
void Relu6(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return Clamp<T>(x, 0, 6); });
}

template <typename T>
void LeakyRelu(const LeakyReluArgs& args) {
  Map<T>(args, [alpha = args.alpha](T x) { return x > 0 ? x : x * alpha; });
}

template <typename T>
void QuantizedRelu(const QuantizedReluArgs& args) {
  Map<T>(args, [&args](T x) {
    const int32_t value = RescaleSigned(x + args.input_offset, args.factor) + args.output_offset;
    return Clamp(value, args.output_offset, kHighest<T>);
  });
}

template <typename T>
void QuantizedRelu6(const QuantizedRelu6Args& args) {
  Map<T>(args, [zero = args.zero, six = args.six](T x) { return Clamp<int32_t>(x, zero, six); });
}

template <typename T>
void QuantizedLeakyRelu(const QuantizedLeakyReluArgs& args) {
  Map<T>(args, [&args](T stored) {
    const int32_t x = stored + args.input_offset;
    const int32_t value =
        x < 0 ? args.leak_sign * RescaleSigned(x, args.leak_factor) : RescaleSigned(x, args.factor);
    return Saturate<T>(value + args.output_offset);
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RELU_H_
