// The inner loops of a matrix product: the ways to add up the windows of a tile.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_PRODUCTS_H_
#define KBENCH_BUILTIN_KERNELS_RVV_PRODUCTS_H_

#include "builtin/kernels/rvv/tiles.h"

namespace kbench::tiled {

constexpr int kLongestPart = 508;  // so many products of int16 and int8 always fit 32 bits

// Each value of a window, as a scalar, multiplies a row of weights, which has a channel in each
// lane. The weights are [length][lanes], and a run's length is a multiple of 4.
//
// Two products of int8 fit 16 bits, which the multipliers do twice as fast, unless both weights
// are -128. `kPairs` says that none are.
template <bool kPairs>
struct ByRows {
  static constexpr bool kHasInputLanes = false;
  static constexpr int spacing() { return 1; }

  int runs, length, run_step;

  template <typename Width, int... kPixel, typename T, typename Carry, typename... Sums>
  [[gnu::always_inline]] void Add(const T** windows, const int8_t* weights, size_t vl, Carry carry,
                                  Sums&... sums) const {
    // A scalar load costs three cycles and a shift little, so one load gives several values. Both
    // they and the weights are loaded a step ahead.
    using Word [[gnu::may_alias]] = uint32_t;
    uint32_t words[sizeof...(kPixel)];
    const auto load_words = [&](int at) __attribute__((always_inline)) {
      ((words[kPixel] = *reinterpret_cast<const volatile Word*>(windows[kPixel] + at)), ...);
    };
    const auto next_rows = [&]() __attribute__((always_inline)) {
      // Whole registers, so that the vector unit's configuration can stay as it is.
      using Rows [[gnu::may_alias]] = vint8m4_t;
      const int8_t* const from = weights;
      weights += __riscv_vsetvlmax_e8m4();
      return *reinterpret_cast<const volatile Rows*>(from);
    };
    vint8m4_t rows = next_rows();

    const auto add_two = [&]<int kFirst>() __attribute__((always_inline)) {
      constexpr int kBits = 8 * sizeof(T), kAt = kFirst * kBits % 32;
      constexpr bool kEndsRows = (kFirst + 2) % Width::kRowsInLoad == 0;
      const auto even = Width::template Row<kFirst>(rows);
      const auto odd = Width::template Row<kFirst + 1>(rows);
      if constexpr (sizeof(T) == 2) {
        auto wide_even = __riscv_vsext_vf2(even, vl), wide_odd = __riscv_vsext_vf2(odd, vl);
        ((sums = __riscv_vwmacc(sums, static_cast<T>(words[kPixel]), wide_even, vl)), ...);
        KeepOrder(sums..., wide_odd);
        const T values[] = {static_cast<T>(words[kPixel] >> kBits)...};
        load_words(kFirst + 2);
        if constexpr (kEndsRows) rows = next_rows();
        ((sums = __riscv_vwmacc(sums, values[kPixel], wide_odd, vl)), ...);
      } else {
        [&](auto... products) __attribute__((always_inline)) {
          const T values[] = {static_cast<T>(words[kPixel] >> (kAt + kBits))...};
          if constexpr (kPairs) {
            ((products = __riscv_vwmacc(products, values[kPixel], odd, vl)), ...);
          } else {
            ((sums = PlusNarrow(sums, products, vl)), ...);
            ((products = __riscv_vwmul(odd, values[kPixel], vl)), ...);
          }
          if constexpr (kFirst == 2) load_words(4);
          if constexpr (kEndsRows) rows = next_rows();
          ((sums = PlusNarrow(sums, products, vl)), ...);
        }(__riscv_vwmul(even, static_cast<T>(words[kPixel] >> kAt), vl)...);
      }
      KeepOrder(sums..., rows);
    };

    int runs_left = runs;
    do {
      load_words(0);
      int left = length;
      do {
        const int part = __is_empty(Carry) || left < kLongestPart ? left : kLongestPart;
        const T* const end = windows[0] + part;
        do {
          add_two.template operator()<0>();
          add_two.template operator()<2>();
          ((windows[kPixel] += 4), ...);
        } while (windows[0] != end);
        carry();
        left -= part;
      } while (left);
      ((windows[kPixel] += run_step - length), ...);
    } while (--runs_left);
  }
};

// For so few channels that most lanes would be idle: the lanes lie along the window, and are
// summed across. The weights are [channels][runs][length].
struct ByChannels {
  static constexpr bool kHasInputLanes = false;
  static constexpr int spacing() { return 1; }

  int runs, length, run_step;

  template <typename, int, typename T>
  [[gnu::always_inline]] void Add(const T** windows, const int8_t* weights, size_t channels, auto,
                                  vint32m4_t& sums) const {
    const int most = static_cast<int>(WideLanes::Count()), lanes = length < most ? length : most;
    const vint32m1_t zero = __riscv_vmv_v_x_i32m1(0, 1);
    vint32m4_t totals = sums;
    for (size_t channel = 0; channel < channels; ++channel) {
      vint32m8_t parts = __riscv_vmv_v_x_i32m8(0, lanes);
      const T* values = windows[0];
      int runs_left = runs;
      do {
        int left = length;
        do {
          const int vl = left < most ? left : most;
          const vint8m2_t row = WideLanes::Load(weights, vl);
          if constexpr (sizeof(T) == 1) {
            const vint16m4_t products = __riscv_vwmul(row, WideLanes::Load(values, vl), vl);
            parts = __riscv_vwadd_wv_tu(parts, parts, products, vl);
          } else {
            const vint16m4_t wide = WideLanes::Load(values, vl);
            parts = __riscv_vwmacc_tu(parts, __riscv_vsext_vf2(row, vl), wide, vl);
          }
          weights += vl, values += vl, left -= vl;
        } while (left);
        values += run_step - length;
      } while (--runs_left);
      const int32_t total = __riscv_vmv_x(__riscv_vredsum(parts, zero, lanes));
      totals = __riscv_vslide1down(totals, total, channels);
    }
    sums = __riscv_vadd(sums, totals, channels);
  }
};

}  // namespace kbench::tiled

#endif  // KBENCH_BUILTIN_KERNELS_RVV_PRODUCTS_H_
