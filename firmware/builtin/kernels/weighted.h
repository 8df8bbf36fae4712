// What the operators that sum products of inputs and weights have in common.
#ifndef KBENCH_BUILTIN_KERNELS_WEIGHTED_H_
#define KBENCH_BUILTIN_KERNELS_WEIGHTED_H_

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

// A finished sum as an element of the output.
template <typename T, typename Sum>
inline T Activate(Sum sum, const Layer& layer, int channel) {
  const Factor factor = {layer.multipliers[channel], layer.shifts[channel]};
  const int32_t value = RescaleOutOfLine(sum, factor) + layer.output_offset;
  return static_cast<T>(Clamp(value, layer.bounds.min, layer.bounds.max));
}

template <>
inline float Activate(float sum, const Layer& layer, int) {
  return Clamp(sum, layer.bounds.real_min, layer.bounds.real_max);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_WEIGHTED_H_
