// 32-bit arithmetic on groups of VLEN / 4 lanes. Eight registers keep the unit busy while a result
// is on its way, so a chain of steps that each need the last one runs at the full rate.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_WORDS_H_
#define KBENCH_BUILTIN_KERNELS_RVV_WORDS_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/kernels/rvv/lanes.h"

namespace kbench {

namespace words {

using Words = vint32m8_t;
using Halves = vint16m4_t;

constexpr unsigned kHalfUp = __RISCV_VXRM_RNU;

inline size_t Take(int wanted) { return __riscv_vsetvl_e32m8(wanted); }

inline vint8m2_t Load(const int8_t* from, size_t vl) { return __riscv_vle8_v_i8m2(from, vl); }
inline Halves Load(const int16_t* from, size_t vl) { return __riscv_vle16_v_i16m4(from, vl); }
inline Words Load(const int32_t* from, size_t vl) { return __riscv_vle32_v_i32m8(from, vl); }

// `step` is in elements.
inline vint8m2_t LoadEvery(const int8_t* from, int step, size_t vl) {
  return __riscv_vlse8_v_i8m2(from, step, vl);
}
inline Halves LoadEvery(const int16_t* from, int step, size_t vl) {
  return __riscv_vlse16_v_i16m4(from, 2 * step, vl);
}

inline void Store(int8_t* to, vint8m2_t values, size_t vl) { __riscv_vse8(to, values, vl); }
inline void Store(int16_t* to, Halves values, size_t vl) { __riscv_vse16(to, values, vl); }

inline Halves AsHalves(vint8m2_t values, size_t vl) { return __riscv_vsext_vf2(values, vl); }
inline Halves AsHalves(Halves values, size_t) { return values; }

inline Words Splat(int32_t value, size_t vl) { return __riscv_vmv_v_x_i32m8(value, vl); }

// Elements plus `offset`, which is minus a value of their type.
template <typename T>
inline Words LoadPlus(const T* from, int32_t offset, size_t vl) {
  if constexpr (sizeof(T) == 4) {
    return __riscv_vadd(Load(from, vl), offset, vl);
  } else {
    return __riscv_vwsub_vx(AsHalves(Load(from, vl), vl), static_cast<int16_t>(-offset), vl);
  }
}

// As the scalar ShiftRightRounded. vssra rounds halves up, so a negative value first loses 1.
inline Words ShiftAway(Words values, int bits, size_t vl) {
  values = __riscv_vsadd(values, __riscv_vsra(values, 31, vl), vl);
  return __riscv_vssra(values, bits, kHalfUp, vl);
}

// As the scalar Rescale.
inline Words Scaled(Words values, Factor factor, size_t vl) {
  if (factor.shift > 0) values = __riscv_vsll(values, factor.shift, vl);
  values = __riscv_vsmul(values, factor.multiplier, kHalfUp, vl);
  return factor.shift < 0 ? ShiftAway(values, -factor.shift, vl) : values;
}

inline Halves Saturated(Words values, size_t vl) { return __riscv_vnclip(values, 0, kHalfUp, vl); }

template <typename Vector>
inline Vector Between(Vector values, int32_t min, int32_t max, size_t vl) {
  return __riscv_vmin(__riscv_vmax(values, min, vl), max, vl);
}

// Stores values within the bounds, or else within those of the type.
template <typename T>
inline void Put(T* to, Halves values, size_t vl, int32_t min, int32_t max) {
  if (min != kLowest<T> || max != kHighest<T>) values = Between(values, min, max, vl);
  if constexpr (sizeof(T) == 2) {
    Store(to, values, vl);
  } else {
    Store(to, __riscv_vnclip(values, 0, kHalfUp, vl), vl);
  }
}

template <typename T>
inline void Put(T* to, Words values, size_t vl, int32_t min = kLowest<T>,
                int32_t max = kHighest<T>) {
  if constexpr (sizeof(T) == 4) {
    __riscv_vse32(to, values, vl);
  } else {
    Put(to, Saturated(values, vl), vl, min, max);
  }
}

// Calls step(first, vl) for each group of `count` elements.
template <typename Step>
#ifndef __clang__
[[gnu::flatten]]  // or GCC calls a long step, which then loads all that it captured for each group
#endif
[[gnu::always_inline]] inline void EachGroup(int count, Step step) {
  for (int first = 0; first < count;) {
    const size_t vl = Take(count - first);
    step(first, vl);
    first += static_cast<int>(vl);
  }
}

}  // namespace words

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_WORDS_H_
