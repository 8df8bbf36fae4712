// The int16 LOGISTIC and TANH of kernels/sigmoid.h, on a group of lanes.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_CURVE_H_
#define KBENCH_BUILTIN_KERNELS_RVV_CURVE_H_

#include "builtin/kernels/rvv/words.h"

namespace kbench {

namespace words {

// The words of `table` at these indices, which must lie below 2^14.
inline Words Pick(const int32_t* table, Halves indices, size_t vl) {
  return __riscv_vluxei16(table, __riscv_vreinterpret_u16m4(__riscv_vsll(indices, 2, vl)), vl);
}

// `segments` has 256 words, each a slope above a height. Positions are in 512ths of the logistic
// curve's segments.
template <bool kIsTanh>
inline Halves Sigmoid(Words positions, const int32_t* segments, size_t vl) {
  constexpr int kStepBits = kIsTanh ? 8 : 9, kOutputShift = kIsTanh ? 8 : 10;
  const vbool4_t is_left = __riscv_vmslt(positions, 0, vl);
  const Words distances = __riscv_vmax(positions, __riscv_vneg(positions, vl), vl);
  const Halves along = __riscv_vand(__riscv_vncvt_x(distances, vl), (1 << kStepBits) - 1, vl);
  const Halves indices = __riscv_vnclip(distances, kStepBits, __RISCV_VXRM_RDN, vl);
  const Words found = Pick(segments, __riscv_vmin(indices, 255, vl), vl);
  Words fine = __riscv_vwmul(__riscv_vnsra(found, 16, vl), along, vl);
  fine = __riscv_vwmacc(fine, int16_t{1 << kStepBits}, __riscv_vncvt_x(found, vl), vl);
  Halves rise = __riscv_vnclip(fine, kOutputShift, kHalfUp, vl);
  if constexpr (!kIsTanh) rise = __riscv_vmin(rise, 0x3FFF, vl);
  rise = __riscv_vrsub_mu(is_left, rise, rise, 0, vl);
  return kIsTanh ? rise : __riscv_vadd(rise, 0x4000, vl);
}

inline Words Positions(Halves values, int32_t multiplier, int shift, size_t vl) {
  return __riscv_vssra(__riscv_vmul(__riscv_vsext_vf2(values, vl), multiplier, vl), shift, kHalfUp,
                       vl);
}

}  // namespace words

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_CURVE_H_
