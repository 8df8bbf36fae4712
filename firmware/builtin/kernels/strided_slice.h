#ifndef KBENCH_BUILTIN_KERNELS_STRIDED_SLICE_H_
#define KBENCH_BUILTIN_KERNELS_STRIDED_SLICE_H_

#include "builtin/tensor.h"

namespace kbench {

// Takes `count` of an axis's `length` indices, `stride` apart from `first` on.
struct SliceAxis {
  int length, first, count, stride;

  int at(int i) const { return first + i * stride; }
  bool is_before(int index, int stop) const { return stride < 0 ? index > stop : index < stop; }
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
  const int end_n = batch.at(batch.count), end_y = height.at(height.count);
  const int end_x = width.at(width.count), end_c = depth.at(depth.count);
  const int first_c = depth.first, row_length = depth.count;
  const bool is_dense = depth.stride == 1;
  for (int n = batch.first; batch.is_before(n, end_n); n += batch.stride) {
    for (int y = height.first; height.is_before(y, end_y); y += height.stride) {
      for (int x = width.first; width.is_before(x, end_x); x += width.stride) {
        const auto at = [&](int c) {
          return ((n * args.axes[1].length + y) * args.axes[2].length + x) * args.axes[3].length +
                 c;
        };
        if (is_dense) {
          __builtin_memcpy(output, input + at(first_c), row_length * sizeof(T));
          output += row_length;
        } else {
          for (int c = first_c; depth.is_before(c, end_c); c += depth.stride)
            *output++ = input[at(c)];
        }
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_STRIDED_SLICE_H_
