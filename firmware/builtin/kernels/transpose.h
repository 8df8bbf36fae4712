#ifndef KBENCH_BUILTIN_KERNELS_TRANSPOSE_H_
#define KBENCH_BUILTIN_KERNELS_TRANSPOSE_H_

#include "builtin/rows.h"
#include "builtin/tensor.h"

namespace kbench {

struct TransposeArgs {
  const Tensor* input;
  const Tensor* output;
  int steps[kMaxRank];  // how far a step along each axis of the output moves in the input
};

// Like TFLM, it makes a call for each row of the output, however short.
template <typename T>
void TransposeRows(int axis, int rank, const int* lengths, const int* from_steps,
                   const int* to_steps, const T* input, T* output) {
  const int length = lengths[axis];
  if (axis + 1 == rank) {
    const int step = from_steps[axis];
    for (int i = 0; i < length; ++i) output[i] = input[i * step];
    return;
  }
  for (int i = 0; i < length; ++i) {
    TransposeRows(axis + 1, rank, lengths, from_steps, to_steps, input + i * from_steps[axis],
                  output + i * to_steps[axis]);
  }
}

// Writes the output's axes from `axis` on, and returns where it stopped.
template <typename T>
T* GatherAxes(const TransposeArgs& args, int axis, const T* input, T* output) {
  const Tensor& to = *args.output;
  int to_steps[kMaxRank];
  for (int i = 0; i < to.rank; ++i) to_steps[i] = RowLength(to, i + 1);
  TransposeRows(axis, to.rank, to.dims, args.steps, to_steps, input, output);
  return output + RowLength(to, axis);
}

template <typename T>
void Transpose(const TransposeArgs& args) {
  GatherAxes(args, 0, args.input->data<T>(), args.output->mutable_data<T>());
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_TRANSPOSE_H_
