// The steps of an element-wise kernel, each on a block of 128 elements. As words, a block is four
// groups of four registers, which is enough independent work to keep both ALUs busy.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_BLOCKS_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_BLOCKS_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/kernels/kelvin/simd.h"

// One instruction for each group of a block of words: alone, with a scalar or with another block.
#define KELVIN_GROUP_VX(name, d, a, x) SIMD(name ".vx.m v%0, v%1, %2", : : "n"(d), "n"(a), "r"(x))
#define KELVIN_GROUP_VV(name, d, a, b) SIMD(name ".vv.m v%0, v%1, v%2", : : "n"(d), "n"(a), "n"(b))
#define KELVIN_BLOCK_VX(name, d, a, x)        \
  do {                                        \
    KELVIN_GROUP_VX(name, d, a, x);           \
    KELVIN_GROUP_VX(name, d + 4, a + 4, x);   \
    KELVIN_GROUP_VX(name, d + 8, a + 8, x);   \
    KELVIN_GROUP_VX(name, d + 12, a + 12, x); \
  } while (false)
#define KELVIN_BLOCK_V(name, d, a)                            \
  do {                                                        \
    SIMD(name ".v.m v%0, v%1", : : "n"(d), "n"(a));           \
    SIMD(name ".v.m v%0, v%1", : : "n"(d + 4), "n"(a + 4));   \
    SIMD(name ".v.m v%0, v%1", : : "n"(d + 8), "n"(a + 8));   \
    SIMD(name ".v.m v%0, v%1", : : "n"(d + 12), "n"(a + 12)); \
  } while (false)
#define KELVIN_BLOCK_VV(name, d, a, b)             \
  do {                                             \
    KELVIN_GROUP_VV(name, d, a, b);                \
    KELVIN_GROUP_VV(name, d + 4, a + 4, b + 4);    \
    KELVIN_GROUP_VV(name, d + 8, a + 8, b + 8);    \
    KELVIN_GROUP_VV(name, d + 12, a + 12, b + 12); \
  } while (false)

namespace kbench::kelvin::blocks {

constexpr int kBlock = 128;

// Where blocks begin. Words take 16 registers, and the others up to 8.
constexpr int kLeft = 0, kRight = 16, kStoredLeft = 32, kStoredRight = 40, kSpare = 48, kOut = 56;

// A Factor, as the steps that it needs.
struct Scaling {
  int32_t boost;       // the left shift, as a power of two
  int32_t multiplier;  // negative where the boost has done it all
  int32_t right;
};

// From stored values to words.
struct Term {
  int32_t zero_point;
  int32_t lift;  // the part of the left shift that widening does for free
  Scaling scaling;
};

// From words to stored values.
struct Finish {
  Scaling scaling;
  int32_t zero_point, min, max;
};

// Loads and stores move the first `count` elements of a block, or all of it. In the registers, a
// uint8 is the int8 that is 128 less.
template <typename T, int kTo>
[[gnu::always_inline]] inline void Load(const T*& from, int count) {
  if constexpr (sizeof(T) == 1) {
    SIMD("vld.b.lp.xx.m v%1, %0, %2", : "+r"(from) : "n"(kTo), "r"(count));
    if constexpr (kLowest<T> == 0) KELVIN_GROUP_VX("vxor.b", kTo, kTo, 0x80);
  } else {
    SIMD("vld.h.lp.xx.m v%1, %0, %2", : "+r"(from) : "n"(kTo), "r"(count));
    if (count <= kBlock / 2) return;
    SIMD("vld.h.lp.xx.m v%1, %0, %2", : "+r"(from) : "n"(kTo + 4), "r"(count - kBlock / 2));
  }
}

template <typename T>
[[gnu::always_inline]] inline void Store(T*& to, int count) {
  if constexpr (sizeof(T) == 1) {
    if constexpr (kLowest<T> == 0) KELVIN_GROUP_VX("vxor.b", kOut, kOut, 0x80);
    SIMD("vst.b.lp.xx.m v%1, %0, %2", : "+r"(to) : "n"(kOut), "r"(count));
  } else {
    SIMD("vst.h.lp.xx.m v%1, %0, %2", : "+r"(to) : "n"(kOut), "r"(count));
    if (count <= kBlock / 2) return;
    SIMD("vst.h.lp.xx.m v%1, %0, %2", : "+r"(to) : "n"(kOut + 4), "r"(count - kBlock / 2));
  }
}

// Makes words of (stored - zero_point) * lift, out of order: Narrow puts them back. Bytes pass
// through kHalves. int16 with a zero point has no lift.
template <typename T, int kTo, int kFrom, int kHalves>
[[gnu::always_inline]] inline void Widen(const Term& term) {
  if constexpr (sizeof(T) == 1) {
    KELVIN_GROUP_VX("vsubw.h", kHalves, kFrom, term.zero_point);
    KELVIN_GROUP_VX("vmulw.w", kTo, kHalves, term.lift);
    KELVIN_GROUP_VX("vmulw.w", kTo + 8, kHalves + 4, term.lift);
  } else if (term.zero_point == 0) {
    KELVIN_GROUP_VX("vmulw.w", kTo, kFrom, term.lift);
    KELVIN_GROUP_VX("vmulw.w", kTo + 8, kFrom + 4, term.lift);
  } else {
    KELVIN_GROUP_VX("vsubw.w", kTo, kFrom, term.zero_point);
    KELVIN_GROUP_VX("vsubw.w", kTo + 8, kFrom + 4, term.zero_point);
  }
}

// All of a rescale but its right shift, which must follow and round: `.rn` relies on that.
template <int kWords>
[[gnu::always_inline]] inline void Multiply(const Scaling& scaling) {
  if (scaling.boost != 1) KELVIN_BLOCK_VX("vmul.w", kWords, kWords, scaling.boost);
  if (scaling.right != 0) {
    KELVIN_BLOCK_VX("vdmulh.w.rn", kWords, kWords, scaling.multiplier);
  } else if (scaling.multiplier >= 0) {
    KELVIN_BLOCK_VX("vdmulh.w.r", kWords, kWords, scaling.multiplier);
  }
}

template <int kWords>
[[gnu::always_inline]] inline void ShiftRight(const Scaling& scaling) {
  if (scaling.right != 0) KELVIN_BLOCK_VX("vsha.w.r", kWords, kWords, scaling.right);
}

// Rescales the words in kLeft, and leaves stored values in kOut.
template <typename T>
[[gnu::always_inline]] inline void Narrow(const Finish& finish) {
  Multiply<kLeft>(finish.scaling);
  int32_t right = finish.scaling.right;
  if constexpr (sizeof(T) == 1) {
    KELVIN_GROUP_VX("vsrans.h.r", kSpare, kLeft, right);
    KELVIN_GROUP_VX("vsrans.h.r", kSpare + 4, kLeft + 8, right);
    KELVIN_GROUP_VX("vadds.h", kRight + 8, kSpare, finish.zero_point);
    KELVIN_GROUP_VX("vadds.h", kRight + 12, kSpare + 4, finish.zero_point);
    KELVIN_GROUP_VX("vsrans.b", kOut, kRight + 8, 0);
    if (finish.min > INT8_MIN) KELVIN_GROUP_VX("vmax.b", kOut, kOut, finish.min);
    if (finish.max < INT8_MAX) KELVIN_GROUP_VX("vmin.b", kOut, kOut, finish.max);
  } else {
    if (finish.zero_point != 0) {
      ShiftRight<kLeft>(finish.scaling);
      KELVIN_BLOCK_VX("vadd.w", kLeft, kLeft, finish.zero_point);
      right = 0;
    }
    KELVIN_GROUP_VX("vsrans.h.r", kOut, kLeft, right);
    KELVIN_GROUP_VX("vsrans.h.r", kOut + 4, kLeft + 8, right);
    if (finish.min > kLowest<T> || finish.max < kHighest<T>) {
      KELVIN_GROUP_VX("vmax.h", kOut, kOut, finish.min);
      KELVIN_GROUP_VX("vmax.h", kOut + 4, kOut + 4, finish.min);
      KELVIN_GROUP_VX("vmin.h", kOut, kOut, finish.max);
      KELVIN_GROUP_VX("vmin.h", kOut + 4, kOut + 4, finish.max);
    }
  }
}

}  // namespace kbench::kelvin::blocks

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_BLOCKS_H_
