// What the vector kernels share. All of them work on groups of VLEN / 8 lanes: one register of
// int8, two of int16 or four of int32.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_LANES_H_
#define KBENCH_BUILTIN_KERNELS_RVV_LANES_H_

#if !defined(__riscv_vector)
#error "The rvv kernels need a RISC-V core with vectors: add _zve32x_zvl128b to -march"
#elif !defined(__riscv_v_intrinsic) || __riscv_v_intrinsic < 12000
#error "The rvv kernels need the vector intrinsics of GCC 14, Clang 17 or later"
#elif !defined(__clang__) && __GNUC__ == 14 && __riscv_v_elen == 32 && __riscv_v_min_vlen != 128
// With less it cannot read riscv_vector.h, and with more it makes instructions that trap.
#error "GCC 14 needs _zvl128b in -march for a Zve32 core, even if its vectors are longer"
#endif

#include <riscv_vector.h>

#include "builtin/quantized.h"
#include "builtin/tensor.h"

namespace kbench {

inline size_t Lanes(int wanted) { return __riscv_vsetvl_e16m2(wanted); }

// Elements with their zero point taken off. Only int8 has one that fits here.
inline vint16m2_t LoadCentered(const int8_t* from, int32_t offset, size_t vl) {
  return __riscv_vadd(__riscv_vsext_vf2(__riscv_vle8_v_i8m1(from, vl), vl), offset, vl);
}
inline vint16m2_t LoadCentered(const int16_t* from, int32_t, size_t vl) {
  return __riscv_vle16_v_i16m2(from, vl);
}

inline vint32m4_t LoadWide(const int8_t* from, size_t vl) {
  return __riscv_vsext_vf4(__riscv_vle8_v_i8m1(from, vl), vl);
}
inline vint32m4_t LoadWide(const int16_t* from, size_t vl) {
  return __riscv_vsext_vf2(__riscv_vle16_v_i16m2(from, vl), vl);
}

// Sums plus terms of 16 bits. Given the intrinsic, GCC never adds in place, and so spills.
template <typename Sums, typename Terms>
[[gnu::always_inline]] inline Sums PlusNarrow(Sums sums, Terms terms, size_t vl) {
#ifdef __clang__
  return __riscv_vwadd_wv(sums, terms, vl);
#else
  static_assert(__is_same(Terms, vint16m2_t) || __is_same(Terms, vint16m4_t));
  asm("vsetvli zero, %2, e16, m%3, ta, ma\n"
      "vwadd.wv %0, %0, %1"
      : "+vr"(sums)
      : "vr"(terms), "r"(vl), "n"(__is_same(Terms, vint16m2_t) ? 2 : 4)
      : "vl", "vtype");
  return sums;
#endif
}

// Adds the zero point, clamps and stores.
template <typename T>
inline void StoreNarrow(T* to, vint32m4_t values, int32_t offset, int32_t min, int32_t max,
                        size_t vl) {
  values = __riscv_vmin(__riscv_vmax(__riscv_vadd(values, offset, vl), min, vl), max, vl);
  const vint16m2_t halves = __riscv_vncvt_x(values, vl);
  if constexpr (sizeof(T) == 1) {
    __riscv_vse8(to, __riscv_vncvt_x(halves, vl), vl);
  } else {
    __riscv_vse16(to, halves, vl);
  }
}

// As the scalar Rescale. vsmul rounds just as MultiplyQ31 does. vssra rounds halves up and not away
// from zero, so a negative value first loses 1.
inline vint32m4_t Rescale(vint32m4_t values, Factor factor, size_t vl) {
  if (factor.shift > 0) values = __riscv_vsll(values, factor.shift, vl);
  values = __riscv_vsmul(values, factor.multiplier, __RISCV_VXRM_RNU, vl);
  if (factor.shift >= 0) return values;
  values = __riscv_vsadd(values, __riscv_vsra(values, 31, vl), vl);
  return __riscv_vssra(values, -factor.shift, __RISCV_VXRM_RNU, vl);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_LANES_H_
