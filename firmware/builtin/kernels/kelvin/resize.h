// RESIZE_NEAREST_NEIGHBOR. Each pixel that is sampled is loaded once, and stored over a rectangle.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_RESIZE_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_RESIZE_H_

#include "builtin/kernels/kelvin/simd.h"
#include "builtin/tensor.h"

namespace kbench {

struct KelvinResizeArgs {
  const Tensor* input;
  const Tensor* output;
  // Pairs: a sampled row's or column's offset in bytes, and how many of the output's it makes.
  const int32_t* rows;  // of all batches
  const int32_t* columns;
  int row_count, column_count;
  int pixel_bytes, output_row_bytes;
};

namespace kelvin::resize {

// `kWide` moves up to four registers of a pixel at a time, and otherwise one.
template <bool kWide>
inline void SpreadRow(const KelvinResizeArgs& args, const uint8_t* from, uint8_t* to, int height,
                      int bytes) {
  const int pixel_bytes = args.pixel_bytes, row_bytes = args.output_row_bytes;
  const int32_t* column = args.columns;
  const int32_t* const end = column + 2 * args.column_count;
  uint8_t* const below = to + height * row_bytes;
  for (; column != end; column += 2) {
    const uint8_t* pixel = from + column[0];
    int width = column[1];
    if constexpr (kWide) {
      SIMD("vld.b.l.xx.m v0, %0, %1", : : "r"(pixel), "r"(bytes));
    } else {
      SIMD("vld.b.l.xx v0, %0, %1", : : "r"(pixel), "r"(bytes));
    }
    do {
      uint8_t* at = to;
      do {
        if constexpr (kWide) {
          SIMD("vst.b.l.xx.m v0, %0, %1", : : "r"(at), "r"(bytes));
        } else {
          SIMD("vst.b.l.xx v0, %0, %1", : : "r"(at), "r"(bytes));
        }
        at += row_bytes;
      } while (at < below);
      to += pixel_bytes;
    } while (--width);
  }
}

}  // namespace kelvin::resize

template <typename = void>
void KelvinResize(const KelvinResizeArgs& args) {
  using namespace kelvin;
  uint8_t* to = args.output->mutable_data<uint8_t>();
  for (int i = 0; i < args.row_count; ++i) {
    const uint8_t* from = args.input->data<uint8_t>() + args.rows[2 * i];
    const int height = args.rows[2 * i + 1];
    for (int done = 0; done < args.pixel_bytes; done += 4 * kRegisterBytes) {
      const int bytes = args.pixel_bytes - done;
      if (bytes > kRegisterBytes) {
        resize::SpreadRow<true>(args, from + done, to + done, height, bytes);
      } else {
        resize::SpreadRow<false>(args, from + done, to + done, height, bytes);
      }
    }
    to += height * args.output_row_bytes;
  }
  OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_RESIZE_H_
