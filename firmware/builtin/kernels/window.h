// How a filter or a pool slides over an image.
#ifndef KBENCH_BUILTIN_KERNELS_WINDOW_H_
#define KBENCH_BUILTIN_KERNELS_WINDOW_H_

namespace kbench {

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

inline bool Within(int position, int extent) { return position >= 0 && position < extent; }

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_WINDOW_H_
