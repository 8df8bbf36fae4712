#ifndef KBENCH_BUILTIN_KERNELS_RESHAPE_H_
#define KBENCH_BUILTIN_KERNELS_RESHAPE_H_

#include "builtin/rows.h"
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
  CopyEach(args.input->data<T>(), args.input->size(), args.output->mutable_data<T>());
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RESHAPE_H_
