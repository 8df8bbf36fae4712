// Copies an image into the form that the convolution engine reads: bytes, with the padding in
// place.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_STAGING_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_STAGING_H_

#include "builtin/kernels/kelvin/simd.h"

namespace kbench::kelvin {

// Lengths are in elements. An int16 image becomes a plane of high bytes and a plane of low bytes
// less 128, so that both are signed. A plane has 128 spare bytes, which stores may run into.
struct Staging {
  void* scratch;  // null if the input serves as it is
  int plane_bytes;
  int batches, rows, row_length;
  int before, between, after;  // the padding around an image's rows
  int32_t zero_point;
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

template <typename T>
[[gnu::noinline]] const int8_t* Stage(const Staging how, const T* from) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(how.scratch);
  int8_t* const start = static_cast<int8_t*>(how.scratch) + -address % kRegisterBytes;
  SIMD("vdup.b.x v8, %0", : : "r"(how.zero_point >> 8 * (sizeof(T) - 1)));
  SIMD("vdup.b.x v9, %0", : : "r"(how.zero_point ^ 0x80));
  int8_t* to = start;
  for (int n = 0; n < how.batches; ++n) {
    for (int row = 0; row < how.rows; ++row, from += how.row_length, to += how.row_length) {
      to = StagePadding<T>(to, row ? how.between : how.before, how.plane_bytes);
      StageRow(to, from, how.row_length, how.plane_bytes);
    }
    to = StagePadding<T>(to, how.after, how.plane_bytes);
  }
  return start;
}

}  // namespace kbench::kelvin

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_STAGING_H_
