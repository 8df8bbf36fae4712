// Turns sums in the quad layout into outputs, exactly as builtin/quantized.h does. The tables come
// from kernel_sets/kelvin/_rescaling.py.
//
//   v32 to v41  the head of the table: biases, multipliers and the shifts made while narrowing
//   v48 to v55  the sums. int8: two sets of 32, which share the table. int16: the sums of the high
//               bytes, then those of the low bytes
//   v60, v61    the outputs. int8: a set in each. int16: the even lanes, then the odd ones
//
// The rest of v44 to v63 is overwritten. Every method writes v48, which holds back the issue of
// later instructions until the engine has delivered the sums.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_RESCALE_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_RESCALE_H_

#include "builtin/kernels/kelvin/simd.h"

namespace kbench::kelvin {

enum RescaleMethod {
  kShort,  // every factor is under a half, and an int16 layer's sums are known to fit 32 bits
  kAny32,
  kAny64,
};

struct Rescaling {
  int method;
  int32_t offset;
  uint32_t limits;  // max << 16 | min, to spare registers; 0 if narrowing clamps enough
};

constexpr int RescaleTableBytes(int method) {
  return kRegisterBytes * (method == kShort ? 10 : method == kAny32 ? 18 : 26);
}

// Returns the rest of the table, which is read as it is needed.
[[gnu::always_inline]] inline const int8_t* LoadRescaleTable(const int8_t* table) {
  SIMD("vld.b.p.x.m v32, %0; vld.b.p.x.m v36, %0", : "+r"(table));
  SIMD("vld.b.p.x v40, %0; vld.b.p.x v41, %0", : "+r"(table));
  return table;
}

// In place. vsha sends ties up, so a negative value loses 1 first, unless it is not shifted.
template <int kSums>
[[gnu::always_inline]] inline void RescaleAny32(const int8_t* rest) {
  SIMD("vld.b.p.x.m v44, %0; vld.b.x.m v56, %0", : "+r"(rest));
  SIMD("vadd.w.vv.m v%0, v%0, v32; vsll.w.vv.m v%0, v%0, v44", : : "n"(kSums));
  SIMD("vdmulh.w.r.vv.m v%0, v%0, v36", : : "n"(kSums));
  SIMD("vlt.w.vx.m v60, v%0, zero; vmin.w.vv.m v44, v60, v56", : : "n"(kSums));
  SIMD("vsub.w.vv.m v%0, v%0, v44; vsha.w.r.vv.m v%0, v%0, v56", : : "n"(kSums));
}

// Forms (256 high + low) * multiplier + addend in v48:v56, and leaves it shifted in v48. The addend
// holds the bias and the rounding.
[[gnu::always_inline]] inline void RescaleAny64(const int8_t* rest) {
  SIMD("vsll.w.vx.m v44, v36, %0", : : "r"(8));
  SIMD("vmul.w.vv.m v56, v48, v44; vmul.w.vv.m v60, v52, v36");
  SIMD("vmulh.w.vv.m v48, v48, v44; vmulh.w.vv.m v52, v52, v36");
  SIMD("vadd.w.vv.m v56, v56, v60; vlt.w.u.vv.m v44, v56, v60; vadd3.w.vv.m v48, v52, v44");
  SIMD("vld.b.p.x.m v60, %0", : "+r"(rest));
  SIMD("vadd.w.vv.m v56, v56, v32; vlt.w.u.vv.m v44, v56, v32; vadd3.w.vv.m v48, v60, v44");
  SIMD("vld.b.p.x.m v52, %0; vld.b.p.x.m v60, %0; vld.b.x.m v44, %0", : "+r"(rest));
  SIMD("vshl.w.vv.m v56, v56, v52; vsra.w.vv.m v48, v48, v60; vsll.w.vv.m v48, v48, v44");
  SIMD("vor.vv.m v48, v48, v56");
}

template <bool kIsShort>
[[gnu::always_inline]] inline void RescaleToBytes(const Rescaling& how, const int8_t* rest) {
  if constexpr (kIsShort) {
    SIMD("vadd.w.vv.m v56, v48, v32; vadd.w.vv.m v60, v52, v32");
    SIMD("vdmulh.w.rn.vv.m v48, v56, v36; vdmulh.w.rn.vv.m v52, v60, v36");
  } else {
    RescaleAny32<48>(rest);
    RescaleAny32<52>(rest);
  }
  SIMD("vsrans.h.r.vv v44, v48, v40; vsrans.h.r.vv v46, v52, v40");
  SIMD("vsrans.h.r.vv v45, v50, v41; vsrans.h.r.vv v47, v54, v41");
  SIMD("vadds.h.vx v56, v44, %0; vadds.h.vx v58, v46, %0", : : "r"(how.offset));
  SIMD("vadds.h.vx v57, v45, %0; vadds.h.vx v59, v47, %0", : : "r"(how.offset));
  SIMD("vsrans.b.vx v60, v56, zero; vsrans.b.vx v61, v58, zero");
  if (how.limits) {
    SIMD("vmax.b.vx v62, v60, %0; vmax.b.vx v63, v61, %0", : : "r"(how.limits));
    SIMD("vmin.b.vx v60, v62, %0; vmin.b.vx v61, v63, %0", : : "r"(how.limits >> 16));
  }
}

template <bool kIsShort>
[[gnu::always_inline]] inline void RescaleToHalves(const Rescaling& how, const int8_t* rest) {
  if constexpr (kIsShort) {
    // The product is rounded down, so the shift that follows rounds it just once.
    SIMD("vsll.w.vx.m v56, v48, %0; vadd.w.vv.m v60, v52, v32", : : "r"(8));
    SIMD("vadd.w.vv.m v44, v56, v60; vdmulh.w.vv.m v48, v44, v36");
  } else {
    if (how.method == kAny64) {
      RescaleAny64(rest);
    } else {
      SIMD("vsll.w.vx.m v56, v48, %0; vadd.w.vv.m v48, v56, v52", : : "r"(8));
      RescaleAny32<48>(rest);
    }
    SIMD("vadd.w.vx.m v48, v48, %0", : : "r"(how.offset));
  }
  SIMD("vsrans.h.r.vv v60, v48, v40; vsrans.h.r.vv v61, v50, v41");
  if (how.limits) {
    SIMD("vmax.h.vx v62, v60, %0; vmax.h.vx v63, v61, %0", : : "r"(how.limits));
    SIMD("vmin.h.vx v60, v62, %0; vmin.h.vx v61, v63, %0", : : "r"(how.limits >> 16));
  }
}

template <typename T, bool kIsShort>
[[gnu::always_inline]] inline void RescaleSums(const Rescaling& how, const int8_t* rest) {
  if constexpr (sizeof(T) == 1) {
    RescaleToBytes<kIsShort>(how, rest);
  } else {
    RescaleToHalves<kIsShort>(how, rest);
  }
}

}  // namespace kbench::kelvin

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_RESCALE_H_
