// The operators whose output is a shape.
#ifndef KBENCH_BUILTIN_KERNELS_SHAPES_H_
#define KBENCH_BUILTIN_KERNELS_SHAPES_H_

#include "builtin/stop.h"
#include "builtin/tensor.h"

namespace kbench {

struct ShapeArgs {
  const Tensor* input;
  const Tensor* output;
};

template <typename T>
void Shape(const ShapeArgs& args) {
  T* output = args.output->mutable_data<T>();
  for (int axis = 0; axis < args.input->rank; ++axis) output[axis] = args.input->dims[axis];
}

struct BroadcastShapesArgs {
  const Tensor* shapes[2];
  const Tensor* output;
};

template <typename T>
void BroadcastShapes(const BroadcastShapesArgs& args) {
  const int rank = args.output->dims[0];
  for (int axis = 0; axis < rank; ++axis) {
    int common = 1;
    for (const Tensor* shape : args.shapes) {
      const int own_axis = axis + shape->dims[0] - rank;
      const int length = own_axis < 0 ? 1 : static_cast<int>(shape->data<T>()[own_axis]);
      if (length == 1) continue;
      if (common != 1 && common != length) Stop("bounds BROADCAST_ARGS");
      common = length;
    }
    args.output->mutable_data<T>()[axis] = common;
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SHAPES_H_
