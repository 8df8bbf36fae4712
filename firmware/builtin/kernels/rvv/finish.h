// Turns sums, for a few pixels and one group of channels, into output elements.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FINISH_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FINISH_H_

#include "builtin/kernels/rvv/lanes.h"

namespace kbench::tiled {

// The steps of rescaling that a layer cannot do without.
enum RescaleStep {
  kShiftsLeft = 1,
  kRoundsAway = 2,  // halves of negative values; after a ReLU nothing is left of them
  kRoundsOnce = 4,  // as a 64-bit sum does, though this one fits 32 bits
  kClamps = 8,      // to less than the type's range
};

struct Finish {
  int32_t steps, offset, min, max;
};

// The constants of a group of `lanes` channels, one row after another. For 64-bit sums, the bias
// has been multiplied already, includes the half for rounding, and has a second row.
template <typename Sum>
struct Scaling {
  const int32_t* biases;
  size_t lanes;

  const int32_t* multipliers() const { return biases + lanes; }
  const int32_t* high_biases() const { return biases + 2 * lanes; }
  // To the right in the low byte, and to the left in the high one.
  const uint16_t* shifts() const {
    return reinterpret_cast<const uint16_t*>(biases + (sizeof(Sum) / 4 + 1) * lanes);
  }
  Scaling next() const { return {reinterpret_cast<const int32_t*>(shifts() + lanes), lanes}; }
};

// Gives `store` the elements of all pixels. Each step is done for all of them before the next, so
// that none waits for its own result.
template <typename T, typename Width, typename... Values>
[[gnu::always_inline]] inline void FinishLanes(Finish finish, Scaling<int32_t> scaling, size_t vl,
                                               auto store, Values... values) {
  // Otherwise the compiler works out every address and flag ahead of the loop, and spills them.
  asm volatile("" : "+r"(scaling.biases), "+r"(finish.steps));
  const auto shifts = Width::Load(scaling.shifts(), vl);
  if (finish.steps & kShiftsLeft) [[unlikely]] {
    const auto left = __riscv_vzext_vf2(__riscv_vsrl(shifts, 8, vl), vl);
    ((values = __riscv_vsll(values, left, vl)), ...);
  }
  const auto multipliers = Width::Load(scaling.multipliers(), vl);
  if (sizeof(T) == 2 && finish.steps & kRoundsOnce) {
    ((values = __riscv_vmulh(values, multipliers, vl)), ...);
  } else {
    ((values = __riscv_vsmul(values, multipliers, __RISCV_VXRM_RNU, vl)), ...);
  }
  if (finish.steps & kRoundsAway) [[unlikely]] {
    // The shift will round halves up, so a negative value loses 1 if it is shifted at all.
    const auto least = __riscv_vneg(Width::Signed(__riscv_vand(shifts, 31, vl)), vl);
    [&](auto... signs) __attribute__((always_inline)) {
      ((values = PlusNarrow(values, __riscv_vmax(signs, least, vl), vl)), ...);
    }(__riscv_vnsra(values, 31, vl)...);
  }
  const auto clamp = [&](auto... elements) __attribute__((always_inline)) {
    if (finish.steps & kClamps) [[unlikely]] {
      ((elements = __riscv_vmax(elements, finish.min, vl)), ...);
      ((elements = __riscv_vmin(elements, finish.max, vl)), ...);
    }
    store(elements...);
  };
  if constexpr (sizeof(T) == 1) {
    [&](auto... halves) __attribute__((always_inline)) {
      ((halves = __riscv_vsadd(halves, finish.offset, vl)), ...);
      clamp(__riscv_vnclip(halves, 0, __RISCV_VXRM_RNU, vl)...);
    }(__riscv_vnclip(values, shifts, __RISCV_VXRM_RNU, vl)...);
  } else {
    const auto right = __riscv_vzext_vf2(shifts, vl);
    ((values = __riscv_vssra(values, right, __RISCV_VXRM_RNU, vl)), ...);
    ((values = __riscv_vadd(values, finish.offset, vl)), ...);
    clamp(__riscv_vnclip(values, 0, __RISCV_VXRM_RNU, vl)...);
  }
}

// As the scalar Rescale of the 64-bit sums `upper * 2^16 + lower`, in 32-bit halves, since Zve32x
// has no wider elements. The results take the place of `upper`.
[[gnu::noinline]] inline void RescaleLong(int32_t* upper, const int32_t* lower,
                                          Scaling<int64_t> scaling, int lane, size_t vl) {
  const auto load = [&](const int32_t* from) { return __riscv_vle32_v_i32m4(from, vl); };
  const auto bits_of = [](vint32m4_t values) { return __riscv_vreinterpret_u32m4(values); };
  const vint32m4_t multipliers = load(scaling.multipliers() + lane), top = load(upper);
  vint32m4_t low = __riscv_vor(__riscv_vsll(top, 16, vl), load(lower), vl);
  vint32m4_t high = __riscv_vmulhsu(multipliers, bits_of(low), vl);
  high = __riscv_vmacc(high, multipliers, __riscv_vsra(top, 16, vl), vl);
  low = __riscv_vmul(low, multipliers, vl);

  const vint32m4_t biases = load(scaling.biases + lane);
  const vbool8_t carries = __riscv_vmadc(low, biases, vl);
  high = __riscv_vadc(high, load(scaling.high_biases() + lane), carries, vl);
  low = __riscv_vadd(low, biases, vl);

  // A shift takes its count modulo 32, so none may reach that.
  const vuint32m4_t bits =
      __riscv_vzext_vf2(__riscv_vle16_v_u16m2(scaling.shifts() + lane, vl), vl);
  const vuint32m4_t within = __riscv_vminu(bits, 32, vl);
  high = __riscv_vsll(high, __riscv_vrsub(within, 32, vl), vl);
  high = __riscv_vsra(high, __riscv_vsub(bits, within, vl), vl);
  const vuint32m4_t rest =
      __riscv_vsrl(__riscv_vsrl(bits_of(low), 1, vl), __riscv_vsub(within, 1, vl), vl);
  __riscv_vse32(upper, __riscv_vor(high, __riscv_vreinterpret_i32m4(rest), vl), vl);
}

}  // namespace kbench::tiled

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FINISH_H_
