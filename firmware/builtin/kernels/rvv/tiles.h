// What the kernels with weights share. Each takes a tile of a few pixels at a time, whose sums stay
// in registers, one channel in each lane, from the bias to the output.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_TILES_H_
#define KBENCH_BUILTIN_KERNELS_RVV_TILES_H_

#include "builtin/kernels/rvv/finish.h"

namespace kbench::tiled {

// Without optimisation, Clang fails on taking part of a variable unless VLEN is known to be
// over 32.
inline vint8m4_t Whole(vint8m4_t rows) { return rows; }

// A pixel's sums take four registers, or eight.
struct NarrowLanes {
  static constexpr int kRowsInLoad = 4;
  static size_t Count() { return __riscv_vsetvlmax_e8m1(); }
  static vint8m1_t Load(const int8_t* from, size_t vl) { return __riscv_vle8_v_i8m1(from, vl); }
  static vint16m2_t Load(const int16_t* from, size_t vl) { return __riscv_vle16_v_i16m2(from, vl); }
  static vint32m4_t Load(const int32_t* from, size_t vl) { return __riscv_vle32_v_i32m4(from, vl); }
  static auto Load(const uint16_t* from, size_t vl) { return __riscv_vle16_v_u16m2(from, vl); }
  static vint16m2_t Signed(vuint16m2_t values) { return __riscv_vreinterpret_i16m2(values); }
  template <int kRow>
  static vint8m1_t Row(vint8m4_t rows) {
    return __riscv_vget_i8m1(Whole(rows), kRow);
  }
};

struct WideLanes {
  static constexpr int kRowsInLoad = 2;
  static size_t Count() { return __riscv_vsetvlmax_e8m2(); }
  static vint8m2_t Load(const int8_t* from, size_t vl) { return __riscv_vle8_v_i8m2(from, vl); }
  static vint16m4_t Load(const int16_t* from, size_t vl) { return __riscv_vle16_v_i16m4(from, vl); }
  static vint32m8_t Load(const int32_t* from, size_t vl) { return __riscv_vle32_v_i32m8(from, vl); }
  static auto Load(const uint16_t* from, size_t vl) { return __riscv_vle16_v_u16m4(from, vl); }
  static vint16m4_t Signed(vuint16m4_t values) { return __riscv_vreinterpret_i16m4(values); }
  template <int kRow>
  static vint8m2_t Row(vint8m4_t rows) {
    return __riscv_vget_i8m2(Whole(rows), kRow % kRowsInLoad);
  }
};

// Whatever makes these vectors comes before whatever uses them. The compiler would otherwise mix
// steps of different element widths, and place an instruction right after the one that it awaits.
[[gnu::always_inline]] inline void KeepOrder(auto&... vectors) {
  ([](auto& vector) __attribute__((always_inline)) { asm volatile(""
                                                                  : "+vr"(vector)); }(vectors),
   ...);
}

// Where the pixels of a pass lie in a tensor, in elements. `wrap` is added at the end of a line.
struct Walk {
  int32_t first, step, wrap;
};

// A rectangle of the output, whose windows are alike. Each is `runs` runs of `length` values.
struct Pass {
  int32_t pixels, width;
  Walk input, output;
  int32_t runs, length, run_step;
  int32_t channels;
  int32_t weights, group_weights;  // where they start, and how many a group of lanes has
  int32_t scaling;                 // where it starts, in words
};

// What all passes of an operator have in common.
struct Tiling {
  const Tensor* input;
  const Tensor* output;
  int32_t batches, batch_input, batch_output;  // the last two in elements
  const void* passes;
  int32_t pass_count;
  const void* weights;
  const void* scaling;
  void* long_sums;  // for 64-bit sums: int32 [2][pixels of a tile][lanes]
  Finish finish;
};

// Some of a pass's pixels, from `column` on.
template <typename T>
struct Stretch {
  const T* input;
  T* output;
  int pixels, column;
};

// Vector types have no size, so a tile's cannot be in an array. They are packs, like kPixel.
template <typename Width, int... kPixel>
struct Tile {
  static constexpr int kPixels = sizeof...(kPixel);

  // `Products` adds up the windows. See conv.h and depthwise.h.
  template <typename Sum, typename Products, typename T>
  [[gnu::always_inline]] static void Run(const Tiling& tiling, const Pass& pass, Products products,
                                         Stretch<T> stretch) {
    const Finish finish = tiling.finish;
    const int width = pass.width, lanes = static_cast<int>(Width::Count());
    const Walk from = pass.input, to = pass.output;
    int32_t* const upper = static_cast<int32_t*>(tiling.long_sums);
    Scaling<Sum> scaling = {static_cast<const int32_t*>(tiling.scaling) + pass.scaling,
                            Width::Count()};
    const int8_t* weights = static_cast<const int8_t*>(tiling.weights) + pass.weights;
    for (int channel = 0; channel < pass.channels; channel += lanes) {
      const size_t vl = pass.channels - channel < lanes ? pass.channels - channel : lanes;
      const T* input = stretch.input + (Products::kHasInputLanes ? channel : 0);
      T* output = stretch.output + channel * products.spacing();
      int left = stretch.pixels, left_in_line = width - stretch.column;
      do {
        const T* windows[kPixels];
        T* outputs[kPixels];
        // The last pixel is repeated to fill its tile.
        const auto take = [&](int pixel) __attribute__((always_inline)) {
          windows[pixel] = input, outputs[pixel] = output;
          if (--left <= 0) [[unlikely]]
            return;
          input += from.step, output += to.step;
          if (--left_in_line == 0) [[unlikely]]
            input += from.wrap, output += to.wrap, left_in_line = width;
        };
        (take(kPixel), ...);
        [&](auto... sums) __attribute__((always_inline)) {
          if constexpr (sizeof(Sum) == 4) {
            products.template Add<Width, kPixel...>(windows, weights, vl, [] {}, sums...);
            const auto store = [&](auto... elements) __attribute__((always_inline)) {
              if (products.spacing() == 1) [[likely]] {
                (Put(outputs[kPixel], elements, vl), ...);
              } else {
                (Put(outputs[kPixel], products.spacing(), elements, vl), ...);
              }
            };
            FinishLanes<T, Width>(finish, scaling, vl, store, sums...);
          } else {
            ((sums = __riscv_vand(sums, 0, vl)), ...);
            (__riscv_vse32(upper + kPixel * lanes, sums, vl), ...);
            const auto carry = [&]() __attribute__((always_inline)) {
              (Carry(upper + kPixel * lanes, sums, vl), ...);
            };
            products.template Add<Width, kPixel...>(windows, weights, vl, carry, sums...);
            (__riscv_vse32(upper + (kPixels + kPixel) * lanes, sums, vl), ...);
            StoreLong(finish, scaling, outputs, products.spacing(), vl, upper);
          }
        }((static_cast<void>(kPixel), Width::Load(scaling.biases, vl))...);
      } while (left > 0);
      weights += pass.group_weights, scaling = scaling.next();
    }
  }

 private:
  // Moves all but the low 16 bits of the sums to memory, so that they can go on growing.
  template <typename Sums>
  [[gnu::always_inline]] static void Carry(int32_t* upper, Sums& sums, size_t vl) {
    __riscv_vse32(upper, __riscv_vadd(Width::Load(upper, vl), __riscv_vsra(sums, 16, vl), vl), vl);
    sums = __riscv_vand(sums, 0xFFFF, vl);
  }

  static void Put(int8_t* to, auto elements, size_t vl) { __riscv_vse8(to, elements, vl); }
  static void Put(int16_t* to, auto elements, size_t vl) { __riscv_vse16(to, elements, vl); }
  static void Put(int8_t* to, int spacing, auto elements, size_t vl) {
    __riscv_vsse8(to, spacing, elements, vl);
  }
  static void Put(int16_t* to, int spacing, auto elements, size_t vl) {
    __riscv_vsse16(to, 2 * spacing, elements, vl);
  }

  [[gnu::noinline]] static void StoreLong(Finish finish, Scaling<int64_t> scaling,
                                          int16_t* const* outputs, int spacing, size_t vl,
                                          int32_t* upper) {
    for (int pixel = 0; pixel < kPixels; ++pixel, upper += scaling.lanes) {
      for (size_t lane = 0, count; lane < vl; lane += count) {
        count = Clamp<size_t>(vl - lane, 1, NarrowLanes::Count());
        const int32_t* lower = upper + kPixels * scaling.lanes;
        RescaleLong(upper + lane, lower + lane, scaling, static_cast<int>(lane), count);
        vint32m4_t values = NarrowLanes::Load(upper + lane, count);
        values = __riscv_vmax(__riscv_vadd(values, finish.offset, count), finish.min, count);
        values = __riscv_vmin(values, finish.max, count);
        Put(outputs[pixel] + lane * spacing, spacing, __riscv_vncvt_x(values, count), count);
      }
    }
  }
};

// Half of the registers hold sums. A load of weights serves every pixel of the tile.
using FourPixels = Tile<NarrowLanes, 0, 1, 2, 3>;
using TwoPixels = Tile<WideLanes, 0, 1>;
using OnePixel = Tile<WideLanes, 0>;

// Calls `run` with each pass, and the input and output of each image.
template <typename T, typename Entry>
[[gnu::always_inline]] inline void EachPass(const Tiling& tiling, auto run) {
  const T* input = tiling.input->data<T>();
  T* output = tiling.output->mutable_data<T>();
  for (int left = tiling.batches; left > 0; --left) {
    const Entry* entry = static_cast<const Entry*>(tiling.passes);
    for (const Entry* const end = entry + tiling.pass_count; entry != end; ++entry)
      run(*entry, input, output);
    input += tiling.batch_input, output += tiling.batch_output;
  }
}

}  // namespace kbench::tiled

#endif  // KBENCH_BUILTIN_KERNELS_RVV_TILES_H_
