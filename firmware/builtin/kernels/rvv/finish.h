// Turns a tile of sums, for a few pixels and one group of channels, into output elements.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FINISH_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FINISH_H_

#include "builtin/kernels/rvv/lanes.h"

namespace kbench {

struct Finish {
  const Tensor* output;
  const void* biases;  // a Sum for each channel
  const int32_t* multipliers;
  const int32_t* shifts;
  int32_t offset;
  Bounds bounds;
};

// sums[part][pixel][lane]. A 16x8 sum comes in parts, each short enough for 32 bits.
struct Tile {
  const int32_t* sums;
  int parts, pixels, channel;
  size_t vl;
};

// `outputs` has, for each pixel, the address of its channel 0.
template <typename Sum>
inline void FinishTile(const Finish& finish, const Tile& tile, int8_t* const* outputs) {
  const auto [sums, parts, pixels, channel, vl] = tile;
  const auto load = [&](const int32_t* from) { return __riscv_vle32_v_i32m4(from, vl); };
  const vint32m4_t biases = load(static_cast<const int32_t*>(finish.biases) + channel);
  const vint32m4_t multipliers = load(finish.multipliers + channel);
  const vint32m4_t shifts = load(finish.shifts + channel);
  const vuint32m4_t left = __riscv_vreinterpret_u32m4(__riscv_vmax(shifts, 0, vl));
  const vint32m4_t right = __riscv_vsub(__riscv_vreinterpret_i32m4(left), shifts, vl);
  const int32_t offset = finish.offset, min = finish.bounds.min, max = finish.bounds.max;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    vint32m4_t values = __riscv_vsll(__riscv_vadd(load(sums + pixel * vl), biases, vl), left, vl);
    values = __riscv_vsmul(values, multipliers, __RISCV_VXRM_RNU, vl);
    // -1 where both the value and the shift are negative; see Rescale.
    values = __riscv_vsadd(values, __riscv_vsra(__riscv_vand(values, shifts, vl), 31, vl), vl);
    values = __riscv_vssra(values, __riscv_vreinterpret_u32m4(right), __RISCV_VXRM_RNU, vl);
    StoreNarrow(outputs[pixel] + channel, values, offset, min, max, vl);
  }
}

// Zve32x has no 64-bit elements, so this part is scalar.
template <typename Sum>
inline void FinishTile(const Finish& finish, const Tile& tile, int16_t* const* outputs) {
  const auto [sums, parts, pixels, first, vl] = tile;
  const int32_t offset = finish.offset, min = finish.bounds.min, max = finish.bounds.max;
  for (size_t lane = 0; lane < vl; ++lane) {
    const int channel = first + static_cast<int>(lane);
    const Factor factor = {finish.multipliers[channel], finish.shifts[channel]};
    const Sum bias = static_cast<const Sum*>(finish.biases)[channel];
    for (int pixel = 0; pixel < pixels; ++pixel) {
      int64_t sum = int64_t{bias} + sums[pixel * vl + lane];
      for (int part = 1; part < parts; ++part) sum += sums[(part * pixels + pixel) * vl + lane];
      const int32_t value = Rescale(static_cast<Sum>(sum), factor) + offset;
      outputs[pixel][channel] = static_cast<int16_t>(Clamp(value, min, max));
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FINISH_H_
