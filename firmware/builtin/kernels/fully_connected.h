#ifndef KBENCH_BUILTIN_KERNELS_FULLY_CONNECTED_H_
#define KBENCH_BUILTIN_KERNELS_FULLY_CONNECTED_H_

#include "builtin/quantized.h"
#include "builtin/tensor.h"

namespace kbench {

struct FullyConnectedArgs {
  const Tensor* input;
  const Tensor* weights;  // [units, depth]
  const Tensor* bias;     // may be null
  const Tensor* output;
  int32_t input_offset;
  int32_t output_offset;
  Factor factor;
  Bounds bounds;
};

template <typename T>
void FullyConnected(const FullyConnectedArgs& args) {
  const int units = args.weights->dims[0];
  const int depth = args.weights->dims[1];
  const int rows = args.output->size() / units;
  const T* input = args.input->data<T>();
  const int8_t* weights = args.weights->data<int8_t>();
  T* output = args.output->mutable_data<T>();
  for (int row = 0; row < rows; ++row) {
    for (int unit = 0; unit < units; ++unit) {
      int32_t sum = args.bias ? args.bias->data<int32_t>()[unit] : 0;
      for (int d = 0; d < depth; ++d) {
        sum += weights[unit * depth + d] * (input[row * depth + d] + args.input_offset);
      }
      const int32_t value = Rescale(sum, args.factor) + args.output_offset;
      output[row * units + unit] = static_cast<T>(Clamp(value, args.bounds.min, args.bounds.max));
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_FULLY_CONNECTED_H_
