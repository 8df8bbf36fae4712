// DEPTHWISE_CONV_2D: each lane is a channel of the input. There is a pass for each rectangle whose
// windows have the same taps inside the image, so nothing is padded or tested, and for each copy
// that a depth multiplier asks for.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_DEPTHWISE_H_
#define KBENCH_BUILTIN_KERNELS_RVV_DEPTHWISE_H_

#include "builtin/kernels/rvv/tiles.h"

namespace kbench::tiled {

// The values of a run are taps. A group's weights are [height][width][lanes].
struct DepthwisePass {
  Pass pass;
  int32_t tap_step;
  int32_t weights_tap_step, weights_run_step;
};

struct DepthwiseArgs {
  Tiling tiling;
  int32_t zero_point;
  int32_t copies;
};

struct ByTaps {
  static constexpr bool kHasInputLanes = true;
  int spacing() const { return copies; }

  int runs, length, tap_step, run_skip, weights_tap_step, weights_run_skip, zero_point, copies;

  template <typename Width, int... kPixel, typename T, typename... Sums>
  [[gnu::always_inline]] void Add(const T** windows, const int8_t* weights, size_t vl, auto carry,
                                  Sums&... sums) const {
    const auto centered = [&](auto values) __attribute__((always_inline)) {
      if constexpr (sizeof(T) == 1) {
        return __riscv_vwsub_vx(values, static_cast<int8_t>(zero_point), vl);
      } else {
        return values;
      }
    };
    int runs_left = runs;
    do {
      int left = length;
      do {
        const auto wide = __riscv_vwcvt_x(Width::Load(weights, vl), vl);
        [&](auto... values) __attribute__((always_inline)) {
          ((sums = __riscv_vwmacc(sums, wide, values, vl)), ...);
        }(centered(Width::Load(windows[kPixel], vl))...);
        ((windows[kPixel] += tap_step), ...);
        weights += weights_tap_step;
      } while (--left);
      ((windows[kPixel] += run_skip), ...);
      weights += weights_run_skip;
    } while (--runs_left);
    carry();
  }
};

template <typename Shape, typename T, typename Sum>
[[gnu::always_inline]] inline void ConvolveEachChannel(const DepthwiseArgs& args) {
  EachPass<T, DepthwisePass>(args.tiling, [&](const DepthwisePass& each, const T* image,
                                              T* output) __attribute__((always_inline)) {
    const Pass& pass = each.pass;
    const ByTaps products = {pass.runs,
                             pass.length,
                             each.tap_step,
                             pass.run_step - pass.length * each.tap_step,
                             each.weights_tap_step,
                             each.weights_run_step - pass.length * each.weights_tap_step,
                             args.zero_point,
                             args.copies};
    const Stretch<T> all = {image + pass.input.first, output + pass.output.first, pass.pixels, 0};
    Shape::template Run<Sum>(args.tiling, pass, products, all);
  });
}

}  // namespace kbench::tiled

namespace kbench {

template <typename T, typename Sum>
void DepthwiseTwoPixels(const tiled::DepthwiseArgs& args) {
  tiled::ConvolveEachChannel<tiled::TwoPixels, T, Sum>(args);
}

template <typename T, typename Sum>
void DepthwiseOnePixel(const tiled::DepthwiseArgs& args) {
  tiled::ConvolveEachChannel<tiled::OnePixel, T, Sum>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_DEPTHWISE_H_
