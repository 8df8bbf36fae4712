// DEPTHWISE_CONV_2D with a multiplier of 1: each lane is a channel.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_DEPTHWISE_H_
#define KBENCH_BUILTIN_KERNELS_RVV_DEPTHWISE_H_

#include "builtin/kernels/rvv/finish.h"
#include "builtin/kernels/window.h"

namespace kbench {

constexpr int kDepthwisePixels = 16;

struct VectorDepthwiseArgs {
  const Tensor* input;
  int32_t input_offset;
  const Tensor* weights;
  Window window;
  int lanes;
  void* sums;  // int32 [kDepthwisePixels][lanes]
  Finish finish;
};

// The taps that fall inside the image: the first of them, and how many.
struct TapRange {
  int first = 0, count;

  TapRange(int origin, int taps, int dilation, int extent) : count(taps) {
    while (count && origin + first * dilation < 0) ++first, --count;
    while (count && origin + (first + count - 1) * dilation >= extent) --count;
  }
};

template <typename T, typename Sum>
void VectorDepthwise(const VectorDepthwiseArgs& args) {
  const Window window = args.window;
  const Extents in(*args.input), taps(*args.weights), out(*args.finish.output);
  const int32_t offset = args.input_offset;
  const int depth = in.depth, across = window.x.dilation * depth;
  const int down = window.y.dilation * in.width * depth;
  int32_t* const sums = static_cast<int32_t*>(args.sums);
  for (int channel = 0; channel < depth; channel += args.lanes) {
    const size_t vl = Clamp(depth - channel, 0, args.lanes);
    T* outputs[kDepthwisePixels];
    T* output = args.finish.output->mutable_data<T>();
    int pixels = 0;
    const auto finish = [&] {
      FinishTile<Sum>(args.finish, {sums, 1, pixels, channel, vl}, outputs);
      pixels = 0;
    };
    for (int line = 0; line < out.count * out.height; ++line) {
      const int top = window.y.origin(line % out.height);
      const TapRange rows(top, taps.height, window.y.dilation, in.height);
      const T* image =
          args.input->data<T>() + in.index(line / out.height, top, 0, channel) + rows.first * down;
      const int8_t* filter = args.weights->data<int8_t>() + taps.index(0, rows.first, 0, channel);
      for (int x = 0; x < out.width; ++x, output += depth) {
        const int left = window.x.origin(x);
        const TapRange columns(left, taps.width, window.x.dilation, in.width);
        const T* values = image + left * depth + columns.first * across;
        const int8_t* weights = filter + columns.first * depth;
        vint32m4_t sum = __riscv_vmv_v_x_i32m4(0, vl);
        for (int row = 0; row < rows.count; ++row, values += down, weights += taps.width * depth) {
          for (int tap = 0; tap < columns.count; ++tap) {
            const vint8m1_t weight = __riscv_vle8_v_i8m1(weights + tap * depth, vl);
            const vint16m2_t value = LoadCentered(values + tap * across, offset, vl);
            sum = __riscv_vwmacc(sum, __riscv_vsext_vf2(weight, vl), value, vl);
          }
        }
        __riscv_vse32(sums + pixels * vl, sum, vl);
        outputs[pixels++] = output;
        if (pixels == kDepthwisePixels) finish();
      }
    }
    if (pixels) finish();
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_DEPTHWISE_H_
