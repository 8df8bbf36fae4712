// RESIZE_NEAREST_NEIGHBOR. Each pixel that is sampled is loaded once, and stored over a rectangle.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_RESIZE_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_RESIZE_H_

#include "builtin/kernels/kelvin/simd.h"
#include "builtin/kernels/kelvin/warm.h"
#include "builtin/tensor.h"

namespace kbench {

struct KelvinResizeArgs {
  const Tensor* input;
  const Tensor* output;
  // For each sampled row of each batch: its offset in bytes, and how many of the output's it makes.
  const int32_t* rows;
  // The same for columns, and thirdly how many neighbours, itself included, make as many.
  const int32_t* columns;
  int row_count, column_count;
  int pixel_bytes, output_row_bytes;
};

namespace kelvin::resize {

constexpr int kMostWarmBytes = 8192;  // half the data cache

// `kWide` moves up to four registers of a pixel at a time, and otherwise one.
template <bool kWide, int kRegister>
[[gnu::always_inline]] inline void Load(const uint8_t* from, int bytes) {
  if constexpr (kWide) {
    SIMD("vld.b.l.xx.m v%0, %1, %2", : : "n"(kRegister), "r"(from), "r"(bytes));
  } else {
    SIMD("vld.b.l.xx v%0, %1, %2", : : "n"(kRegister), "r"(from), "r"(bytes));
  }
}

template <bool kWide, int kRegister>
[[gnu::always_inline]] inline void Store(uint8_t* to, int bytes) {
  if constexpr (kWide) {
    SIMD("vst.b.l.xx.m v%0, %1, %2", : : "n"(kRegister), "r"(to), "r"(bytes));
  } else {
    SIMD("vst.b.l.xx v%0, %1, %2", : : "n"(kRegister), "r"(to), "r"(bytes));
  }
}

template <bool kWide>
inline void SpreadRow(const KelvinResizeArgs& args, const uint8_t* from, uint8_t* to, int height,
                      int bytes) {
  const int step = args.pixel_bytes, row_bytes = args.output_row_bytes;
  const int32_t* column = args.columns;
  const int32_t* const end = column + 3 * args.column_count;
  uint8_t* const below = to + height * row_bytes;
  for (; column != end; column += 3) {
    const uint8_t* pixel = from + column[0];
    const int width = column[1], span = width * step;
    int pixels = column[2];
    // Two at a time, since a register can be loaded again only once it is stored.
    for (; pixels >= 2; pixels -= 2, pixel += 2 * step, to += span) {
      Load<kWide, 0>(pixel, bytes);
      Load<kWide, 4>(pixel + step, bytes);
      for (uint8_t* const last = to + span; to != last; to += step) {
        for (uint8_t* at = to; at < below; at += row_bytes) {
          Store<kWide, 0>(at, bytes);
          Store<kWide, 4>(at + span, bytes);
        }
      }
    }
    if (pixels == 0) continue;
    Load<kWide, 8>(pixel, bytes);
    for (uint8_t* const last = to + span; to != last; to += step) {
      for (uint8_t* at = to; at < below; at += row_bytes) Store<kWide, 8>(at, bytes);
    }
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
    if (const int size = height * args.output_row_bytes; size <= resize::kMostWarmBytes) {
      for (int at = 0; at + 128 <= size; at += 128) Warm<128>(to + at);
    }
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
