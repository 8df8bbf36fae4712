#ifndef KBENCH_BUILTIN_KERNELS_TRANSPOSE_H_
#define KBENCH_BUILTIN_KERNELS_TRANSPOSE_H_

#include "builtin/tensor.h"

namespace kbench {

struct TransposeArgs {
  const Tensor* input;
  const Tensor* output;
  int steps[kMaxRank];  // how far a step along each axis of the output moves in the input
};

// Writes the output's axes from `axis` on, and returns where it stopped.
template <typename T>
T* GatherAxes(const TransposeArgs& args, int axis, const T* input, T* output) {
  const int length = args.output->dims[axis];
  const int step = args.steps[axis];
  if (axis + 1 < args.output->rank) {
    for (int i = 0; i < length; ++i) output = GatherAxes(args, axis + 1, input + i * step, output);
  } else {
    for (int i = 0; i < length; ++i) *output++ = input[i * step];
  }
  return output;
}

template <typename T>
void Transpose(const TransposeArgs& args) {
  GatherAxes(args, 0, args.input->data<T>(), args.output->mutable_data<T>());
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_TRANSPOSE_H_
