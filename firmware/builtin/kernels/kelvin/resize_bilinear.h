// RESIZE_BILINEAR in int8, with 32 channels of a pixel in the lanes.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_RESIZE_BILINEAR_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_RESIZE_BILINEAR_H_

#include "builtin/kernels/kelvin/simd.h"
#include "builtin/kernels/resize_bilinear.h"

namespace kbench {

namespace kelvin {

// From the even and the odd lanes of 32 bytes, as halves, to words in the quad layout.
template <int kWords, int kHalves>
[[gnu::always_inline]] inline void WidenCorner() {
  SIMD("vaddw.w.vx v%0, v%1, zero", : : "n"(kWords), "n"(kHalves));
  SIMD("vaddw.w.vx v%0, v%1, zero", : : "n"(kWords + 2), "n"(kHalves + 1));
}

// `weights` are those of the four corners, and add up to 2^20.
[[gnu::always_inline]] inline void BlendPixel(const int8_t* upper, const int8_t* lower, int across,
                                              const int32_t (&weights)[4], int8_t* output,
                                              int depth) {
  for (; depth > 0; depth -= kRegisterBytes, upper += kRegisterBytes, lower += kRegisterBytes) {
    SIMD("vld.b.l.xx v0, %0, %2; vld.b.l.xx v1, %1, %2", : : "r"(upper), "r"(upper + across),
         "r"(depth));
    SIMD("vld.b.l.xx v2, %0, %2; vld.b.l.xx v3, %1, %2", : : "r"(lower), "r"(lower + across),
         "r"(depth));
    SIMD("vaddw.h.vx v4, v0, zero; vaddw.h.vx v6, v1, zero");
    SIMD("vaddw.h.vx v8, v2, zero; vaddw.h.vx v10, v3, zero");
    WidenCorner<16, 4>();
    WidenCorner<20, 6>();
    WidenCorner<24, 8>();
    WidenCorner<28, 10>();
    SIMD("vmul.w.vx.m v32, v16, %0; vmul.w.vx.m v36, v20, %1", : : "r"(weights[0]),
         "r"(weights[1]));
    SIMD("vmul.w.vx.m v40, v24, %0; vmul.w.vx.m v44, v28, %1", : : "r"(weights[2]),
         "r"(weights[3]));
    SIMD("vadd.w.vv.m v48, v32, v36; vadd.w.vv.m v52, v40, v44; vadd.w.vv.m v56, v48, v52");
    // Narrowing sends ties up, so a negative sum loses 1 first.
    SIMD("vsra.w.vx.m v60, v56, %0; vadd.w.vv.m v12, v56, v60", : : "r"(31));
    SIMD("vsraqs.b.r.vx v60, v12, %0", : : "r"(20));
    SIMD("vst.b.lp.xx v60, %0, %1", : "+r"(output) : "r"(depth));
  }
}

}  // namespace kelvin

template <typename T>
void KelvinResizeBilinear(const ResizeBilinearArgs& args) {
  EachResampledPixel<T>(args, [](const T* upper, const T* lower, Neighbours<int> row,
                                 Neighbours<int> column, T* output, int depth) {
    kelvin::BlendPixel(upper + column.low * depth, lower + column.low * depth,
                       (column.high - column.low) * depth,
                       {row.low_weight * column.low_weight, row.low_weight * column.high_weight,
                        row.high_weight * column.low_weight, row.high_weight * column.high_weight},
                       output, depth);
  });
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_RESIZE_BILINEAR_H_
