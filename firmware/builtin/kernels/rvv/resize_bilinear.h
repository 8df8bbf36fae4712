// RESIZE_BILINEAR in int8, with a pixel's channels in the lanes.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_RESIZE_BILINEAR_H_
#define KBENCH_BUILTIN_KERNELS_RVV_RESIZE_BILINEAR_H_

#include "builtin/kernels/resize_bilinear.h"
#include "builtin/kernels/rvv/words.h"

namespace kbench {

template <typename T>
void VectorResizeBilinear(const ResizeBilinearArgs& args) {
  using namespace words;
  constexpr int kWeightBits = 20;  // of a weight down times one across
  const Tensor from = *args.input, to = *args.output;
  if (to.size() == 0) return;
  const Bilinear<T> rows(Resampling(args, 1)), columns(Resampling(args, 2));
  const int depth = to.dims[3];
  T* output = to.mutable_data<T>();
  for (int n = 0; n < to.dims[0]; ++n) {
    for (int y = 0; y < to.dims[1]; ++y) {
      const Neighbours<int> row = rows.at(y);
      const T* const upper = from.data<T>() + from.index(n, row.low, 0, 0);
      const T* const lower = from.data<T>() + from.index(n, row.high, 0, 0);
      for (int x = 0; x < to.dims[2]; ++x, output += depth) {
        const Neighbours<int> column = columns.at(x);
        EachGroup(depth, [&](int first, size_t vl) {
          const auto across = [&](const T* line) {
            const Halves left = AsHalves(Load(line + column.low * depth + first, vl), vl);
            const Halves right = AsHalves(Load(line + column.high * depth + first, vl), vl);
            return __riscv_vwmacc(__riscv_vwmul(left, column.low_weight, vl), column.high_weight,
                                  right, vl);
          };
          const Words above = __riscv_vmul(across(upper), row.low_weight, vl);
          const Words sums = __riscv_vmacc(above, row.high_weight, across(lower), vl);
          Put(output + first, ShiftAway(sums, kWeightBits, vl), vl);
        });
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_RESIZE_BILINEAR_H_
