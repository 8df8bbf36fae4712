#ifndef KBENCH_BUILTIN_KERNELS_CONCATENATION_H_
#define KBENCH_BUILTIN_KERNELS_CONCATENATION_H_

#include "builtin/rows.h"
#include "builtin/tensor.h"

namespace kbench {

struct ConcatenationArgs {
  const Tensor* const* inputs;
  int input_count;
  const Tensor* output;
  int axis;
};

// Each row of the output is that row of every input, end to end.
template <typename T>
void Concatenation(const ConcatenationArgs& args) {
  const int axis = args.axis, count = args.input_count;
  const int rows = RowCount(*args.output, axis), inner = RowLength(*args.output, axis + 1);
  const Tensor* const* inputs = args.inputs;
  T* output = args.output->mutable_data<T>();
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < count; ++i) {
      const int length = inputs[i]->dims[axis] * inner;
      __builtin_memcpy(output, inputs[i]->data<T>() + row * length, length * sizeof(T));
      output += length;
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_CONCATENATION_H_
