// CONV_2D, FULLY_CONNECTED and TRANSPOSE_CONV, all as passes of one matrix product.
//
// Windows are read where they lie if they can be. Those that reach over the image's edge, or are
// not made of whole words, are first gathered, a few at a time. The input's zero point is part of
// the bias, so the padding holds it.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_CONV_H_
#define KBENCH_BUILTIN_KERNELS_RVV_CONV_H_

#include "builtin/kernels/rvv/products.h"

namespace kbench::tiled {

// Part of a window that is copied at once, in bytes. It fits four registers.
struct Piece {
  int32_t down, across, length;
};

// Where the windows of a pass lie in the image, in bytes.
struct Gathering {
  int32_t first_piece, pieces;
  int32_t width, top, left, down, across;
};

struct ConvPass {
  Pass pass;
  int32_t at_once;  // how many windows are gathered, or 0
  Gathering gathering;
};

struct ConvArgs {
  Tiling tiling;
  int32_t padding;
  int32_t line_bytes, image_bytes;
  const void* pieces;
  void* windows;
};

[[gnu::noinline]] inline void Gather(const ConvArgs& args, const Gathering& gathering,
                                     const int8_t* image, int first, int count, int window_bytes) {
  int8_t* to = static_cast<int8_t*>(args.windows);
  int8_t* const end = to + count * window_bytes;
  const int most = static_cast<int>(__riscv_vsetvlmax_e8m4());
  const vint8m4_t padding = __riscv_vmv_v_x_i8m4(static_cast<int8_t>(args.padding), most);
  for (int8_t* at = to; at < end; at += most) __riscv_vse8(at, padding, most);

  const int width = gathering.width, down = gathering.down, across = gathering.across;
  const int line = first / width, column = first - line * width, line_bytes = args.line_bytes;
  const int top = gathering.top + line * down, left = gathering.left + column * across;
  const unsigned image_bytes = args.image_bytes;
  const Piece* piece = static_cast<const Piece*>(args.pieces) + gathering.first_piece;
  for (const Piece* const last = piece + gathering.pieces; piece != last; ++piece) {
    const int length = piece->length;
    int y = top + piece->down, x = left + piece->across, left_in_line = width - column;
    for (int8_t* at = to; at < end; at += window_bytes) {
      const int start = x < 0 ? 0 : x, stop = x + length < line_bytes ? x + length : line_bytes;
      if (start < stop && static_cast<unsigned>(y) < image_bytes) [[likely]] {
        const size_t vl = stop - start;
        __riscv_vse8(at + (start - x), __riscv_vle8_v_i8m4(image + y + start, vl), vl);
      }
      x += across;
      if (--left_in_line == 0) [[unlikely]]
        x -= width * across, y += down, left_in_line = width;
    }
    to += length;
  }
}

template <typename Shape, typename Products, typename Sum, typename T>
[[gnu::noinline]] void MultiplyStretch(const Tiling& tiling, const Pass& pass, const T* input,
                                       T* output, int pixels, int column) {
  const Products products = {pass.runs, pass.length, pass.run_step};
  Shape::template Run<Sum>(tiling, pass, products, Stretch<T>{input, output, pixels, column});
}

template <typename Shape, typename Products, typename T, typename Sum>
[[gnu::always_inline]] inline void Convolve(const ConvArgs& args) {
  EachPass<T, ConvPass>(args.tiling, [&](const ConvPass& entry, const T* image,
                                         T* output) __attribute__((always_inline)) {
    constexpr auto multiply = MultiplyStretch<Shape, Products, Sum, T>;
    const Pass& pass = entry.pass;
    output += pass.output.first;
    if (!entry.at_once)
      return multiply(args.tiling, pass, image + pass.input.first, output, pass.pixels, 0);
    for (int done = 0; done < pass.pixels; done += entry.at_once) {
      const int count = Clamp<int>(pass.pixels - done, 1, entry.at_once), line = done / pass.width;
      Gather(args, entry.gathering, reinterpret_cast<const int8_t*>(image), done, count,
             pass.length * sizeof(T));
      multiply(args.tiling, pass, static_cast<const T*>(args.windows),
               output + done * pass.output.step + line * pass.output.wrap, count,
               done - line * pass.width);
    }
  });
}

}  // namespace kbench::tiled

namespace kbench {

// Each is compiled alone, so an image has only those that its layers are fastest with.
template <typename T, typename Sum>
void ConvFourPixels(const tiled::ConvArgs& args) {
  tiled::Convolve<tiled::FourPixels, tiled::ByRows<true>, T, Sum>(args);
}

template <typename T, typename Sum>
void ConvTwoPixels(const tiled::ConvArgs& args) {
  tiled::Convolve<tiled::TwoPixels, tiled::ByRows<true>, T, Sum>(args);
}

template <typename T, typename Sum>
void ConvOnePixel(const tiled::ConvArgs& args) {
  tiled::Convolve<tiled::OnePixel, tiled::ByRows<true>, T, Sum>(args);
}

template <typename T, typename Sum>
void ConvUnpaired(const tiled::ConvArgs& args) {
  tiled::Convolve<tiled::TwoPixels, tiled::ByRows<false>, T, Sum>(args);
}

template <typename T, typename Sum>
void ConvFewChannels(const tiled::ConvArgs& args) {
  tiled::Convolve<tiled::Tile<tiled::NarrowLanes, 0>, tiled::ByChannels, T, Sum>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_CONV_H_
