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

// Fills one row of one output, and returns where it stopped reading. It is a call, as finding an
// output is in TFLM for every row.
template <typename T>
[[gnu::noinline]] const T* DealRow(const SplitArgs& args, int index, int row, const T* input) {
  const Tensor& part = *args.outputs[index];
  const int length = RowLength(part, args.axis);
  CopyEach(input, length, part.mutable_data<T>() + row * length);
  return input + length;
}

// Deals each row of the input out to the outputs, an element at a time as TFLM does.
template <typename T>
void Split(const SplitArgs& args) {
  const int rows = RowCount(*args.input, args.axis);
  const T* input = args.input->data<T>();
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < args.output_count; ++i) input = DealRow(args, i, row, input);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SPLIT_H_
