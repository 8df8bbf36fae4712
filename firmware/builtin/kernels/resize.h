#ifndef KBENCH_BUILTIN_KERNELS_RESIZE_H_
#define KBENCH_BUILTIN_KERNELS_RESIZE_H_

#include "builtin/tensor.h"

namespace kbench {

struct ResizeNearestNeighborArgs {
  const Tensor* input;
  const Tensor* output;
  bool align_corners;
  bool half_pixel_centers;
};

// Maps an axis of the output onto the input's. It works in float at run time because TFLM does:
// that decides ties, and it is most of the cost on a core with no FPU.
class NearestSampler {
 public:
  NearestSampler(const ResizeNearestNeighborArgs& args, int axis)
      : from_(args.input->dims[axis]),
        center_(args.half_pixel_centers ? 0.5f : 0.0f),
        aligns_corners_(args.align_corners) {
    const int length = args.output->dims[axis];
    const int corner = args.align_corners && length > 1;
    ratio_ = static_cast<float>(from_ - corner) / static_cast<float>(length - corner);
  }

  int source(int index) const {
    const float position = (static_cast<float>(index) + center_) * ratio_;
    const int nearest =
        static_cast<int>(aligns_corners_ ? __builtin_roundf(position) : __builtin_floorf(position));
    return nearest < from_ ? nearest : from_ - 1;
  }

 private:
  int from_;
  float center_;
  bool aligns_corners_;
  float ratio_;
};

template <typename T>
void ResizeNearestNeighbor(const ResizeNearestNeighborArgs& args) {
  const Tensor& from = *args.input;
  const Tensor& to = *args.output;
  const NearestSampler rows(args, 1), columns(args, 2);
  for (int n = 0; n < to.dims[0]; ++n) {
    for (int y = 0; y < to.dims[1]; ++y) {
      const int row = rows.source(y);
      for (int x = 0; x < to.dims[2]; ++x) {
        __builtin_memcpy(to.mutable_data<T>() + to.index(n, y, x, 0),
                         from.data<T>() + from.index(n, row, columns.source(x), 0),
                         to.dims[3] * sizeof(T));
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RESIZE_H_
