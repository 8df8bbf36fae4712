// CONV_2D, FULLY_CONNECTED and TRANSPOSE_CONV, all as passes of one matrix product.
//
// The windows of a few pixels are gathered as int16. Then each of their values in turn, as a
// scalar, multiplies a vector of weights that has one output channel in each lane. No lanes are
// ever summed across, and a load of weights serves every pixel of the tile.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_CONV_H_
#define KBENCH_BUILTIN_KERNELS_RVV_CONV_H_

#include "builtin/kernels/rvv/finish.h"

namespace kbench {

constexpr int kTilePixels = 6;  // their sums take 24 of the 32 registers

// One axis of a pass. Step i writes output position `first + i * spacing`, and its taps read input
// positions `origin + i * stride + tap * dilation`.
struct PassAxis {
  int32_t steps, first, spacing, origin, stride, taps, dilation;
};

// A group of a convolution, or one phase of a transposed one's stride.
struct Pass {
  PassAxis y, x;
  int32_t first_input, depth, first_output, channels;
  int32_t length;  // of a gathered window, rounded up to a multiple of 4
};

struct Volume {
  int height, width, depth;
};

struct VectorConvArgs {
  const Tensor* input;
  int32_t input_offset;
  int batches;
  Volume in, out;
  const void* passes;
  int pass_count;
  const void* weights;  // int8, for each pass and group of channels: [length][lanes]
  int lanes;
  int part_length;  // a multiple of 4
  void* windows;    // int16 [kTilePixels][length]
  void* sums;       // a Tile's
  Finish finish;
};

template <typename T>
inline int16_t* GatherRun(int16_t* to, const T* from, int count, int32_t offset) {
  for (size_t vl; count > 0; count -= vl, from += vl, to += vl) {
    vl = Lanes(count);
    __riscv_vse16(to, LoadCentered(from, offset, vl), vl);
  }
  return to;
}

inline int16_t* GatherPadding(int16_t* to, int count) {
  for (size_t vl; count > 0; count -= vl, to += vl) {
    vl = Lanes(count);
    __riscv_vse16(to, __riscv_vmv_v_x_i16m2(0, vl), vl);
  }
  return to;
}

// What lies past the window's end is left as it is, since its weights are zero.
template <typename T>
[[gnu::noinline]] void GatherWindow(int16_t* to, const T* image, const Volume in, int32_t offset,
                                    const Pass& pass, int top, int left) {
  const int taps = pass.x.taps, dilation = pass.x.dilation, depth = pass.depth;
  const bool is_dense = dilation == 1 && depth == in.depth;  // so a row of taps is one run
  const int before = Clamp(-left, 0, taps), inside = Clamp(in.width - left, before, taps) - before;
  for (int rows = pass.y.taps, row = top; rows > 0; --rows, row += pass.y.dilation) {
    const T* from = image + (row * in.width + left) * in.depth + pass.first_input;
    if (row < 0 || row >= in.height) {
      to = GatherPadding(to, taps * depth);
    } else if (is_dense) {
      to = GatherPadding(to, before * depth);
      to = GatherRun(to, from + before * depth, inside * depth, offset);
      to = GatherPadding(to, (taps - before - inside) * depth);
    } else {
      for (int step = 0; step < taps * dilation; step += dilation) {
        const bool is_inside = left + step >= 0 && left + step < in.width;
        to = is_inside ? GatherRun(to, from + step * in.depth, depth, offset)
                       : GatherPadding(to, depth);
      }
    }
  }
}

// One load gives two neighbouring values, since a scalar load costs three cycles and a shift
// little.
using ValuePair [[gnu::may_alias]] = int32_t;

template <int kPixels>
[[gnu::noinline]] void MultiplyTile(int32_t* sums, const int16_t* windows, int spacing, int length,
                                    const int8_t* weights, size_t vl) {
  const vint32m4_t zero = __riscv_vmv_v_x_i32m4(0, vl);
  vint32m4_t sum0 = zero, sum1 = zero, sum2 = zero, sum3 = zero, sum4 = zero, sum5 = zero;
  // Vector types have no size, so they cannot be in an array.
  const auto each_pixel = [&](auto action) __attribute__((always_inline)) {
    action(sum0, 0);
    if constexpr (kPixels > 1) action(sum1, 1);
    if constexpr (kPixels > 2) action(sum2, 2);
    if constexpr (kPixels > 3) action(sum3, 3);
    if constexpr (kPixels > 4) action(sum4, 4);
    if constexpr (kPixels > 5) action(sum5, 5);
  };
  const auto next_weights = [&] {
    weights += vl;
    return __riscv_vsext_vf2(__riscv_vle8_v_i8m1(weights - vl, vl), vl);
  };
#pragma GCC unroll 1
  for (const int16_t* const end = windows + length; windows != end; windows += 4) {
#pragma GCC unroll 2
    for (int half = 0; half < 4; half += 2) {
      const vint16m2_t even = next_weights(), odd = next_weights();
      int32_t pairs[kPixels];
      each_pixel([&](vint32m4_t& sum, int pixel) {
        pairs[pixel] = *reinterpret_cast<const ValuePair*>(windows + pixel * spacing + half);
        sum = __riscv_vwmacc(sum, static_cast<int16_t>(pairs[pixel]), even, vl);
      });
      each_pixel([&](vint32m4_t& sum, int pixel) {
        sum = __riscv_vwmacc(sum, static_cast<int16_t>(pairs[pixel] >> 16), odd, vl);
      });
    }
  }
  each_pixel([&](vint32m4_t& sum, int pixel) { __riscv_vse32(sums + pixel * vl, sum, vl); });
}

// Multiplies gathered windows by every group of the pass's channels.
template <typename T, typename Sum>
[[gnu::noinline]] void RunTile(const VectorConvArgs& args, const Pass& pass, const int8_t* weights,
                               T* const* outputs, int pixels) {
  static constexpr decltype(&MultiplyTile<1>) kByPixels[kTilePixels] = {
      MultiplyTile<1>, MultiplyTile<2>, MultiplyTile<3>,
      MultiplyTile<4>, MultiplyTile<5>, MultiplyTile<6>};
  auto* const windows = static_cast<const int16_t*>(args.windows);
  auto* const sums = static_cast<int32_t*>(args.sums);
  for (int done = 0; done < pass.channels; done += args.lanes) {
    const int vl = Clamp<int>(pass.channels - done, 0, args.lanes);
    int parts = 0, start = 0;
    do {
      const int length = Clamp<int>(pass.length - start, 0, args.part_length);
      kByPixels[pixels - 1](sums + parts++ * pixels * vl, windows + start, pass.length, length,
                            weights, vl);
      weights += length * vl;
      start += length;
    } while (start < pass.length);
    const Tile tile = {sums, parts, pixels, static_cast<int>(pass.first_output) + done,
                       static_cast<size_t>(vl)};
    FinishTile<Sum>(args.finish, tile, outputs);
  }
}

template <typename T, typename Sum>
void VectorConv(const VectorConvArgs& args) {
  const Volume in = args.in, out = args.out;
  auto* weights = static_cast<const int8_t*>(args.weights);
  for (int index = 0; index < args.pass_count; ++index) {
    const Pass& pass = static_cast<const Pass*>(args.passes)[index];
    T* outputs[kTilePixels];
    int pixels = 0;
    for (int n = 0; n < args.batches; ++n) {
      const T* image = args.input->data<T>() + n * in.height * in.width * in.depth;
      for (int y = 0; y < pass.y.steps; ++y) {
        const int row = n * out.height + pass.y.first + y * pass.y.spacing;
        T* line = args.finish.output->mutable_data<T>() + row * out.width * out.depth;
        for (int x = 0; x < pass.x.steps; ++x) {
          GatherWindow(static_cast<int16_t*>(args.windows) + pixels * pass.length, image, in,
                       args.input_offset, pass, pass.y.origin + y * pass.y.stride,
                       pass.x.origin + x * pass.x.stride);
          outputs[pixels++] = line + (pass.x.first + x * pass.x.spacing) * out.depth;
          if (pixels < kTilePixels) continue;
          RunTile<T, Sum>(args, pass, weights, outputs, pixels);
          pixels = 0;
        }
      }
    }
    if (pixels) RunTile<T, Sum>(args, pass, weights, outputs, pixels);
    weights += pass.length * pass.channels;
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_CONV_H_
