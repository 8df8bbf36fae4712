// Adds up registers of int8 or int16 lane by lane, on the depthwise engine, with weights of 1.
//
// It takes v0 to v12 and v24 to v31. Between Begin and End, nothing else may use the engine's sums.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_LANE_SUMS_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_LANE_SUMS_H_

#include "builtin/kernels/kelvin/simd.h"

namespace kbench::kelvin {

template <typename T>
class LaneSums {
 public:
  // Three registers of weights, then zeros: starting later leaves terms out.
  static void SetUp() {
    SIMD("vdup.h.x.m v24, %0", : : "r"(sizeof(T) == 1 ? 0x0101 : 0x0100));
    SIMD("vdup.b.x v27, zero; vdup.b.x.m v28, zero");
    if constexpr (sizeof(T) == 2) {
      SIMD("vdup.h.x.m v8, %0", : : "r"(0x0001));
      SIMD("vdup.b.x v11, zero; vdup.b.x v12, zero");
    }
  }

  static void Begin() { SIMD("adwinit.v v28, v28"); }

  // Adds `count` runs of `bytes`, which lie `step` bytes apart.
  [[gnu::always_inline]] static void Add(const uint8_t* source, int step, int count, int bytes) {
    for (; count >= 6; count -= 6) {
      LoadAndAdd<0, 3>(source, step, bytes);
      LoadAndAdd<3, 3>(source, step, bytes);
    }
    if (count >= 3) {
      LoadAndAdd<0, 3>(source, step, bytes);
      count -= 3;
    }
    if (count == 2) LoadAndAdd<3, 2>(source, step, bytes);
    if (count == 1) LoadAndAdd<3, 1>(source, step, bytes);
  }

  // Leaves int8's sums in v16 to v19, in the quad layout; and int16's even lanes in v16, its odd
  // ones in v17, and nothing of use in v18 and v19.
  static void End() {
    SIMD("vdwconv.vxv v16, v28, zero, v28");
    if constexpr (sizeof(T) == 2) {
      SIMD("vsll.w.vx v0, v18, %0; vsll.w.vx v1, v19, %0", : : "r"(8));
      SIMD("vadd.w.vv v16, v16, v0; vadd.w.vv v17, v17, v1");
    }
  }

 private:
  static constexpr uint32_t kSignedData = 1u << 21;

  template <int kFirst, int kCount>
  [[gnu::always_inline]] static void Load(const uint8_t*& source, int step, int bytes) {
    SIMD("vld.b.l.xx v%0, %1, %2", : : "n"(kFirst), "r"(source), "r"(bytes));
    source += step;
    if constexpr (kCount > 1) Load<kFirst + 1, kCount - 1>(source, step, bytes);
  }

  template <int kFirst, int kCount>
  [[gnu::always_inline]] static void LoadAndAdd(const uint8_t*& source, int step, int bytes) {
    Load<kFirst, kCount>(source, step, bytes);
    SIMD("adwconv.vxv v16, v%0, %1, v%2", : : "n"(kFirst), "r"(kSignedData), "n"(27 - kCount));
    if constexpr (sizeof(T) == 2) {  // the low bytes, which are unsigned
      SIMD("adwconv.vxv v16, v%0, zero, v%1", : : "n"(kFirst), "n"(11 - kCount));
    }
  }
};

}  // namespace kbench::kelvin

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_LANE_SUMS_H_
