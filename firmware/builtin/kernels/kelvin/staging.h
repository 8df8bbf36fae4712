// Copies a tile of an image into the form that the convolution engine reads: bytes, with the
// padding in place.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_STAGING_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_STAGING_H_

#include "builtin/kernels/kelvin/simd.h"

namespace kbench::kelvin {

// For int16 output, a tile becomes a plane of high bytes and a plane of low bytes less 128, so that
// both are signed; int8 input is then the low plane as it is, under zeros. A plane has 128 spare
// bytes, which stores may run into.
struct Staging {
  void* scratch;  // null if the input serves as it is
  int plane_bytes;
  int32_t zero_point;
};

// In elements. A tile of several batches has the whole of each.
struct StagedTile {
  int32_t first, batches, rows, row_length, source_row;
  int32_t before, between, after;  // the padding around a batch's rows
};

// From v8, and v9 for the low bytes.
template <typename T>
inline int8_t* StagePadding(int8_t* to, int count, int plane_bytes) {
  for (int done = 0; done < count; done += kRegisterBytes) {
    SIMD("vst.b.x v8, %0", : : "r"(to + done));
    if constexpr (sizeof(T) == 2) SIMD("vst.b.x v9, %0", : : "r"(to + done + plane_bytes));
  }
  return to + count;
}

inline void StageRow(int8_t* to, const int8_t* from, int count, int) {
  for (; count > 128; count -= 256) {
    SIMD("vld.b.p.x.m v0, %0; vld.b.lp.xx.m v4, %0, %1", : "+&r"(from) : "r"(count - 128));
    SIMD("vst.b.p.x.m v0, %0; vst.b.lp.xx.m v4, %0, %1", : "+&r"(to) : "r"(count - 128));
  }
  if (count <= 0) return;
  SIMD("vld.b.l.xx.m v16, %1, %2; vst.b.l.xx.m v16, %0, %2", : : "r"(to), "r"(from), "r"(count));
}

inline void StageRow(int8_t* high, const int16_t* from, int count, int plane_bytes) {
  for (int8_t* low = high + plane_bytes; count > 0; count -= 64) {
    SIMD("vld.h.lp.xx.m v0, %0, %1", : "+r"(from) : "r"(count));
    SIMD("vevnodd.b.vv v4, v0, v1; vevnodd.b.vv v6, v2, v3");
    SIMD("vxor.b.vx v16, v4, %0; vxor.b.vx v17, v6, %0", : : "r"(0x80));
    SIMD("vst.b.p.x v5, %0; vst.b.p.x v7, %0", : "+r"(high));
    SIMD("vst.b.p.x v16, %0; vst.b.p.x v17, %0", : "+r"(low));
  }
}

template <typename Out, typename In>
[[gnu::noinline]] const int8_t* Stage(const Staging how, const StagedTile tile, const In* from) {
  constexpr bool kWidens = sizeof(In) < sizeof(Out);
  const uintptr_t address = reinterpret_cast<uintptr_t>(how.scratch);
  int8_t* const start = static_cast<int8_t*>(how.scratch) + -address % kRegisterBytes;
  SIMD("vdup.b.x v8, %0", : : "r"(kWidens ? 0 : how.zero_point >> 8 * (sizeof(In) - 1)));
  SIMD("vdup.b.x v9, %0", : : "r"(kWidens ? how.zero_point : how.zero_point ^ 0x80));
  int8_t* to = start;
  from += tile.first;
  for (int n = 0; n < tile.batches; ++n) {
    for (int row = 0; row < tile.rows; ++row, from += tile.source_row, to += tile.row_length) {
      to = StagePadding<Out>(to, row ? tile.between : tile.before, how.plane_bytes);
      if constexpr (kWidens) StagePadding<In>(to, tile.row_length, 0);
      StageRow(to + kWidens * how.plane_bytes, from, tile.row_length, how.plane_bytes);
    }
    to = StagePadding<Out>(to, tile.after, how.plane_bytes);
  }
  return start;
}

}  // namespace kbench::kelvin

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_STAGING_H_
