#ifndef KBENCH_BUILTIN_KERNELS_SPLIT_H_
#define KBENCH_BUILTIN_KERNELS_SPLIT_H_

#include "builtin/rows.h"
#include "builtin/tensor.h"

namespace kbench {

struct SplitArgs {
  const Tensor* input;
  const Tensor* const* outputs;
  int output_count;
  int axis;
};

// Deals each row of the input out to the outputs, an element at a time as TFLM does.
template <typename T>
void Split(const SplitArgs& args) {
  const int rows = RowCount(*args.input, args.axis);
  const T* input = args.input->data<T>();
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < args.output_count; ++i) {
      const Tensor& part = *args.outputs[i];
      const int length = RowLength(part, args.axis);
      T* output = part.mutable_data<T>() + row * length;
      for (int left = length; left > 0; --left) *output++ = *input++;
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SPLIT_H_
