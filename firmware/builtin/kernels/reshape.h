#ifndef KBENCH_BUILTIN_KERNELS_RESHAPE_H_
#define KBENCH_BUILTIN_KERNELS_RESHAPE_H_

#include "builtin/tensor.h"

namespace kbench {

struct ReshapeArgs {
  const Tensor* input;
  const Tensor* output;
};

template <typename T>
void Reshape(const ReshapeArgs& args) {
  __builtin_memcpy(args.output->mutable_data<T>(), args.input->data<T>(),
                   args.input->size() * sizeof(T));
}

// The result is Reshape's, but TFLM copies these one by one, which costs more.
template <typename T>
void ExpandDims(const ReshapeArgs& args) {
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  for (int left = args.input->size(); left > 0; --left) *output++ = *input++;
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RESHAPE_H_
