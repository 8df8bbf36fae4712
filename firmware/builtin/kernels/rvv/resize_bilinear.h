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
  EachResampledPixel<T>(args, [](const T* upper, const T* lower, Neighbours<int> row,
                                 Neighbours<int> column, T* output, int depth) {
    EachGroup(depth, [&](int first, size_t vl) {
      const auto across = [&](const T* line) {
        const Halves left = AsHalves(Load(line + column.low * depth + first, vl), vl);
        const Halves right = AsHalves(Load(line + column.high * depth + first, vl), vl);
        return __riscv_vwmacc(__riscv_vwmul(left, column.low_weight, vl), column.high_weight, right,
                              vl);
      };
      const Words above = __riscv_vmul(across(upper), row.low_weight, vl);
      const Words sums = __riscv_vmacc(above, row.high_weight, across(lower), vl);
      Put(output + first, ShiftAway(sums, kWeightBits, vl), vl);
    });
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_RESIZE_BILINEAR_H_
