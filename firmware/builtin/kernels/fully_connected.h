// FULLY_CONNECTED.
#ifndef KBENCH_BUILTIN_KERNELS_FULLY_CONNECTED_H_
#define KBENCH_BUILTIN_KERNELS_FULLY_CONNECTED_H_

#include "builtin/kernels/weighted.h"

namespace kbench {

struct FullyConnectedArgs {
  Layer layer;  // the weights are [units, depth]
  int32_t weight_offset;
};

// Unlike the convolutions, this operator honours the zero point of int16 too.
template <typename T>
inline int32_t Shifted(T value, int32_t offset) {
  return value + offset;
}
inline float Shifted(float value, int32_t) { return value; }

// Weights with one scale may have a zero point. Those with a scale for each unit have none.
template <typename T, typename Weight, typename Sum, bool kPerChannel>
inline void MultiplyByWeights(const FullyConnectedArgs& args) {
  const Layer& layer = args.layer;
  const int units = layer.weights->dims[0];
  const int depth = layer.weights->dims[1];
  const int rows = layer.output->size() / units;
  const T* values = layer.input->data<T>();
  const Weight* weights = layer.weights->data<Weight>();
  const Sum* biases = layer.biases<Sum>();
  T* results = layer.output->mutable_data<T>();
  const int32_t weight_offset = kPerChannel ? 0 : args.weight_offset;
  for (int row = 0; row < rows; ++row) {
    for (int unit = 0; unit < units; ++unit) {
      Sum sum = 0;
      for (int d = 0; d < depth; ++d) {
        sum += Shifted(values[row * depth + d], layer.input_offset) *
               Shifted(weights[unit * depth + d], weight_offset);
      }
      if (biases) sum += biases[unit];
      results[row * units + unit] = Activate<T>(sum, layer, kPerChannel ? unit : 0);
    }
  }
}

template <typename T, typename Weight, typename Sum>
void FullyConnected(const FullyConnectedArgs& args) {
  MultiplyByWeights<T, Weight, Sum, false>(args);
}

template <typename T, typename Weight, typename Sum>
void FullyConnectedPerChannel(const FullyConnectedArgs& args) {
  MultiplyByWeights<T, Weight, Sum, true>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_FULLY_CONNECTED_H_
