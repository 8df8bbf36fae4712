// Copies part of an image to where the depthwise engine can read it with no thought for edges.
//
// A tile holds a band of rows of one chunk of channels, padding included. Pixels of up to 16 bytes
// lie side by side, so that a register holds several. For those, each row is dealt into as many
// phases as the stride, which puts the inputs of neighbouring outputs side by side too.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_DEPTHWISE_TILE_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_DEPTHWISE_TILE_H_

#include "builtin/kernels/kelvin/simd.h"

namespace kbench::kelvin {

// In bytes.
struct TileShape {
  int32_t source_row;
  int32_t pixel, row;
  int32_t source_step;  // between the pixels of a phase
  int32_t copies;       // of each channel: the depth multiplier
  const int32_t*
      phases;  // for each: where it starts in a row of the image and of the tile, and its pixels
  int32_t phase_count;
};

// These all use v0 to v7.

inline void FillTile(uint8_t* target, int bytes, int32_t value) {
  SIMD("vdup.b.x.m v0, %0", : : "r"(value));
  for (; bytes > 0; bytes -= 4 * kRegisterBytes) {
    SIMD("vst.b.lp.xx.m v0, %0, %1", : "+r"(target) : "r"(bytes));
  }
}

inline void CopyTileRun(const uint8_t* source, uint8_t* target, int bytes) {
  for (; bytes >= 8 * kRegisterBytes; bytes -= 8 * kRegisterBytes) {
    SIMD("vld.b.p.x.m v0, %0; vld.b.p.x.m v4, %0", : "+r"(source));
    SIMD("vst.b.p.x.m v0, %0; vst.b.p.x.m v4, %0", : "+r"(target));
  }
  for (; bytes > 0; bytes -= 4 * kRegisterBytes) {
    SIMD("vld.b.lp.xx.m v0, %0, %1", : "+r"(source) : "r"(bytes));
    SIMD("vst.b.lp.xx.m v0, %0, %1", : "+r"(target) : "r"(bytes));
  }
}

// Whole registers are moved while what they carry beyond a pixel falls on the `spill` pixels that
// are still to come.
inline void CopyTilePixels(const uint8_t* source, int source_step, uint8_t* target, int step,
                           int pixels, int bytes, int spill) {
  for (; pixels >= 8 + spill; pixels -= 8) {
    SIMD("vld.b.sp.xx.m v0, %0, %1; vld.b.sp.xx.m v4, %0, %1", : "+&r"(source) : "r"(source_step));
    SIMD("vst.b.sp.xx.m v0, %0, %1; vst.b.sp.xx.m v4, %0, %1", : "+&r"(target) : "r"(step));
  }
  if (pixels >= 4 + spill) {
    SIMD("vld.b.sp.xx.m v0, %0, %1", : "+r"(source) : "r"(source_step));
    SIMD("vst.b.sp.xx.m v0, %0, %1", : "+r"(target) : "r"(step));
    pixels -= 4;
  }
  for (; pixels >= 2; pixels -= 2, source += 2 * source_step, target += 2 * step) {
    SIMD("vld.b.l.xx v4, %0, %1", : : "r"(source), "r"(bytes));
    SIMD("vld.b.l.xx v5, %0, %1", : : "r"(source + source_step), "r"(bytes));
    SIMD("vst.b.l.xx v4, %0, %1", : : "r"(target), "r"(bytes));
    SIMD("vst.b.l.xx v5, %0, %1", : : "r"(target + step), "r"(bytes));
  }
  if (pixels) {
    SIMD("vld.b.l.xx v6, %0, %1", : : "r"(source), "r"(bytes));
    SIMD("vst.b.l.xx v6, %0, %1", : : "r"(target), "r"(bytes));
  }
}

// Writes `channels` output channels of each pixel, from `first` on, each a copy of its source.
template <typename T>
inline void RepeatTileChannels(const TileShape& shape, const uint8_t* source, uint8_t* target,
                               int pixels, int first, int channels) {
  const int source_step = shape.source_step, step = shape.pixel, copies = shape.copies;
  source += first / copies * sizeof(T);
  for (int run = copies - first % copies; channels > 0; channels -= run, run = copies) {
    const int bytes = (run < channels ? run : channels) * sizeof(T);
    for (int x = 0; x < pixels; ++x) {
      const int32_t value = *reinterpret_cast<const T*>(source + x * source_step);
      if constexpr (sizeof(T) == 1) {
        SIMD("vdup.b.x v0, %0", : : "r"(value));
      } else {
        SIMD("vdup.h.x v0, %0", : : "r"(value));
      }
      SIMD("vst.b.l.xx v0, %0, %1", : : "r"(target + x * step), "r"(bytes));
    }
    source += sizeof(T);
    target += bytes;
  }
}

// Copies `bytes` of each pixel of `rows` rows, from byte `first` of an output pixel on.
template <typename T>
[[gnu::noinline]] void LoadTile(const TileShape& shape, const uint8_t* image, uint8_t* tile,
                                int rows, int first, int bytes) {
  const int source_row = shape.source_row, source_step = shape.source_step;
  const int row = shape.row, step = shape.pixel;
  const int spill = bytes == kRegisterBytes ? 0 : step > 16 ? 1 : (kRegisterBytes - 1) / step;
  const int32_t* phase = shape.phases;
  for (int left = shape.phase_count; left > 0; --left, phase += 3) {
    const uint8_t* source = image + phase[0];
    uint8_t* target = tile + phase[1];
    const int pixels = phase[2];
    if (shape.copies > 1) {
      for (int y = 0; y < rows; ++y, source += source_row, target += row) {
        RepeatTileChannels<T>(shape, source, target, pixels, first / sizeof(T), bytes / sizeof(T));
      }
    } else if (step == kRegisterBytes && pixels < 8 && pixels < rows) {
      // The rows are short, so go down the columns.
      for (int x = 0; x < pixels; ++x, source += source_step, target += step) {
        CopyTilePixels(source + first, source_row, target, row, rows, bytes, spill);
      }
    } else if (source_step == step) {
      for (int y = 0; y < rows; ++y, source += source_row, target += row) {
        CopyTileRun(source, target, pixels * step);
      }
    } else {
      for (int y = 0; y < rows; ++y, source += source_row, target += row) {
        CopyTilePixels(source + first, source_step, target, step, pixels, bytes, spill);
      }
    }
  }
}

}  // namespace kbench::kelvin

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_DEPTHWISE_TILE_H_
