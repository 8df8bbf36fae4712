// What the operators that sum products of inputs and weights have in common.
#ifndef KBENCH_BUILTIN_KERNELS_WEIGHTED_H_
#define KBENCH_BUILTIN_KERNELS_WEIGHTED_H_

#include "builtin/kernels/exponential.h"
#include "builtin/quantized.h"
#include "builtin/tensor.h"

namespace kbench {

struct Layer {
  const Tensor* input;
  const Tensor* weights;
  const Tensor* bias;  // may be null
  const Tensor* output;
  int32_t input_offset;
  int32_t output_offset;
  // The factor of each output channel, or one for all. Null for floats.
  const int32_t* multipliers;
  const int32_t* shifts;
  Bounds bounds;

  template <typename Bias>
  const Bias* biases() const {
    return bias ? bias->data<Bias>() : nullptr;
  }
};

// An input with its zero point taken off. Only int8 has one.
inline int32_t Centered(int8_t value, int32_t offset) { return value + offset; }
inline int32_t Centered(int16_t value, int32_t) { return value; }
inline float Centered(float value, int32_t) { return value; }

// The same value as RescaleOutOfLine, by way of the product's sign as in TFLM. Kernels with few
// products to a sum need that to come close to its cost.
template <typename Sum>
[[gnu::noinline]] int32_t RescaleBySign(Sum value, Factor factor) {
  if constexpr (sizeof(Sum) > sizeof(int32_t)) {
    return Rescale(value, factor);
  } else {
    const int32_t widened = value << (factor.shift > 0 ? factor.shift : 0);
    const bool overflows = widened == INT32_MIN && factor.multiplier == INT32_MIN;
    const int32_t product = overflows ? INT32_MAX : MultiplySigned(widened, factor.multiplier);
    return ShiftRightRounded(product, factor.shift > 0 ? 0 : -factor.shift);
  }
}

// A finished sum as an element of the output.
template <typename T, typename Sum, bool kBySign = false>
inline T Activate(Sum sum, const Layer& layer, int channel) {
  const Factor factor = {layer.multipliers[channel], layer.shifts[channel]};
  const int32_t scaled = kBySign ? RescaleBySign(sum, factor) : RescaleOutOfLine(sum, factor);
  return static_cast<T>(Clamp(scaled + layer.output_offset, layer.bounds.min, layer.bounds.max));
}

template <>
inline float Activate<float, float, false>(float sum, const Layer& layer, int) {
  return Clamp(sum, layer.bounds.real_min, layer.bounds.real_max);
}

template <typename T, typename Sum>
inline T ActivateBySign(Sum sum, const Layer& layer, int channel) {
  return Activate<T, Sum, sizeof(T) == 1>(sum, layer, channel);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_WEIGHTED_H_
