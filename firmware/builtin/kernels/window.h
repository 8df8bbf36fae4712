// How a filter or a pool slides over an image.
#ifndef KBENCH_BUILTIN_KERNELS_WINDOW_H_
#define KBENCH_BUILTIN_KERNELS_WINDOW_H_

#include "builtin/tensor.h"

namespace kbench {

// The extents of a tensor of rank 4, copied so that a store to an output cannot alias them.
// Indexing through these is cheaper than through the Tensor; each kernel uses whichever
// comes closer to the cost of TFLM's.
struct Extents {
  int count, height, width, depth;

  explicit Extents(const Tensor& tensor)
      : count(tensor.dims[0]),
        height(tensor.dims[1]),
        width(tensor.dims[2]),
        depth(tensor.dims[3]) {}

  bool contains(int y, int x) const { return y >= 0 && y < height && x >= 0 && x < width; }

  int index(int n, int y, int x, int c) const { return ((n * height + y) * width + x) * depth + c; }
};

struct Slide {
  int stride;
  int dilation;
  int padding;  // before the first element

  // Where the window's first tap lies at this step. It is negative within the padding.
  int origin(int step) const { return step * stride - padding; }
};

struct Window {
  Slide y, x;
};

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_WINDOW_H_
