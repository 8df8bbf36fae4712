// PACK and UNPACK. Both go part by part and element by element, as TFLM does.
#ifndef KBENCH_BUILTIN_KERNELS_STACK_H_
#define KBENCH_BUILTIN_KERNELS_STACK_H_

#include "builtin/rows.h"
#include "builtin/tensor.h"

namespace kbench {

struct StackArgs {
  const Tensor* whole;
  const Tensor* const* parts;
  int axis;  // of the whole, with an entry for each part
};

template <typename T>
void Pack(const StackArgs& args) {
  const int rows = RowCount(*args.whole, args.axis), count = args.whole->dims[args.axis];
  const int length = RowLength(*args.whole, args.axis + 1);
  for (int part = 0; part < count; ++part) {
    const T* input = args.parts[part]->data<T>();
    T* output = args.whole->mutable_data<T>() + part * length;
    for (int row = 0; row < rows; ++row) {
      CopyEach(input + row * length, length, output + row * count * length);
    }
  }
}

template <typename T>
void Unpack(const StackArgs& args) {
  const int rows = RowCount(*args.whole, args.axis), count = args.whole->dims[args.axis];
  const int length = RowLength(*args.whole, args.axis + 1);
  for (int part = 0; part < count; ++part) {
    const T* input = args.whole->data<T>() + part * length;
    T* output = args.parts[part]->mutable_data<T>();
    for (int row = 0; row < rows; ++row) {
      CopyEach(input + row * count * length, length, output + row * length);
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_STACK_H_
