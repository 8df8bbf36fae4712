// ARG_MAX and ARG_MIN. Of equal elements the first wins.
#ifndef KBENCH_BUILTIN_KERNELS_ARG_EXTREME_H_
#define KBENCH_BUILTIN_KERNELS_ARG_EXTREME_H_

#include "builtin/rows.h"

namespace kbench {

struct ArgExtremeArgs {
  const Tensor* input;
  const Tensor* output;
  int axis;
};

template <typename T, typename Beats>
inline void FindExtremes(const ArgExtremeArgs& args, Beats beats) {
  const Tensor& input = *args.input;
  const int rows = RowCount(input, args.axis), length = input.dims[args.axis];
  const int stride = RowLength(input, args.axis + 1);
  int32_t* output = args.output->mutable_data<int32_t>();
  for (int row = 0; row < rows; ++row) {
    for (int lane = 0; lane < stride; ++lane) {
      const T* line = input.data<T>() + row * length * stride + lane;
      T best = *line;
      int32_t place = 0;
      for (int i = 1; i < length; ++i) {
        if (beats(line[i * stride], best)) {
          best = line[i * stride];
          place = i;
        }
      }
      *output++ = place;
    }
  }
}

template <typename T>
void ArgMax(const ArgExtremeArgs& args) {
  FindExtremes<T>(args, [](T x, T best) { return x > best; });
}

template <typename T>
void ArgMin(const ArgExtremeArgs& args) {
  FindExtremes<T>(args, [](T x, T best) { return x < best; });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_ARG_EXTREME_H_
