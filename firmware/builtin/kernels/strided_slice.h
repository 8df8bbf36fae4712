#ifndef KBENCH_BUILTIN_KERNELS_STRIDED_SLICE_H_
#define KBENCH_BUILTIN_KERNELS_STRIDED_SLICE_H_

#include "builtin/tensor.h"

namespace kbench {

// Takes `count` of an axis's `length` indices, `stride` apart from `first` on.
struct SliceAxis {
  int length, first, count, stride;

  int at(int i) const { return first + i * stride; }
};

struct StridedSliceArgs {
  const Tensor* input;
  const Tensor* output;
  SliceAxis axes[4];  // a tensor of lower rank has leading axes of length 1
};

template <typename T>
void StridedSlice(const StridedSliceArgs& args) {
  const auto& [batch, height, width, depth] = args.axes;
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  for (int n = 0; n < batch.count; ++n) {
    for (int y = 0; y < height.count; ++y) {
      for (int x = 0; x < width.count; ++x) {
        const int row = (batch.at(n) * height.length + height.at(y)) * width.length + width.at(x);
        const T* source = input + row * depth.length;
        if (depth.stride == 1) {
          __builtin_memcpy(output, source + depth.first, depth.count * sizeof(T));
        } else {
          for (int c = 0; c < depth.count; ++c) output[c] = source[depth.at(c)];
        }
        output += depth.count;
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_STRIDED_SLICE_H_
