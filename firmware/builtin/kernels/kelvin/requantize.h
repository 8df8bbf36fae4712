// QUANTIZE between integers, RELU and RELU6. Each type widens into an order of its own, so between
// two sizes words pass through their natural order, in kRight.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_REQUANTIZE_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_REQUANTIZE_H_

#include "builtin/kernels/kelvin/blocks.h"

namespace kbench {

struct KelvinRequantizeArgs {
  const Tensor* input;
  const Tensor* output;
  int count;
  int32_t input_zero_point;  // uint8 is taken as int8, so its zero points are 128 less
  kelvin::blocks::Finish finish;
};

namespace kelvin::blocks {

constexpr int kGroupWords = kBlock / 4;

// Deals eight registers out to two groups. The stripmined forms can read stale data on the real
// core.
template <int kEven, int kOdd, int kFrom, int kStep = 0>
[[gnu::always_inline]] inline void Unzip() {
  constexpr int kPair = kFrom + 2 * kStep;
  SIMD("vevn.w.vv v%0, v%1, v%2", : : "n"(kEven + kStep), "n"(kPair), "n"(kPair + 1));
  SIMD("vodd.w.vv v%0, v%1, v%2", : : "n"(kOdd + kStep), "n"(kPair), "n"(kPair + 1));
  if constexpr (kStep < 3) Unzip<kEven, kOdd, kFrom, kStep + 1>();
}

template <int kTo>
[[gnu::always_inline]] inline void LoadWords(const int32_t*& from, int count) {
  SIMD("vld.w.lp.xx.m v%1, %0, %2", : "+r"(from) : "n"(kTo), "r"(count));
  if constexpr (kTo % 16 < 12) {
    if (count > kGroupWords) LoadWords<kTo + 4>(from, count - kGroupWords);
  }
}

template <int kFrom>
[[gnu::always_inline]] inline void StoreWords(int32_t*& to, int count) {
  SIMD("vst.w.lp.xx.m v%1, %0, %2", : "+r"(to) : "n"(kFrom), "r"(count));
  if constexpr (kFrom % 16 < 12) {
    if (count > kGroupWords) StoreWords<kFrom + 4>(to, count - kGroupWords);
  }
}

template <typename T>
[[gnu::always_inline]] inline void LoadInOrder(const T*& from, int count, int32_t zero_point) {
  const Term term = {zero_point, 1, {1, -1, 0}};
  if constexpr (sizeof(T) == 4) {
    LoadWords<kRight>(from, count);
    if (zero_point != 0) KELVIN_BLOCK_VX("vsub.w", kRight, kRight, zero_point);
  } else if constexpr (sizeof(T) == 2) {
    Load<T, kStoredLeft>(from, count);
    Widen<T, kLeft, kStoredLeft, kSpare>(term);
    KELVIN_GROUP_VV("vzip.w", kRight, kLeft, kLeft + 4);
    KELVIN_GROUP_VV("vzip.w", kRight + 8, kLeft + 8, kLeft + 12);
  } else {
    Load<T, kStoredLeft>(from, count);
    Widen<T, kRight, kStoredLeft, kSpare>(term);
    KELVIN_GROUP_VV("vzip.w", kLeft, kRight, kRight + 4);
    KELVIN_GROUP_VV("vzip.w", kLeft + 8, kRight + 8, kRight + 12);
    KELVIN_GROUP_VV("vzip.w", kRight, kLeft, kLeft + 8);
    KELVIN_GROUP_VV("vzip.w", kRight + 8, kLeft + 4, kLeft + 12);
  }
}

template <typename T>
[[gnu::always_inline]] inline void StoreInOrder(T*& to, int count, const Finish& finish) {
  if constexpr (sizeof(T) == 4) {
    Multiply<kRight>(finish.scaling);
    ShiftRight<kRight>(finish.scaling);
    KELVIN_BLOCK_VX("vadd.w", kLeft, kRight, finish.zero_point);
    StoreWords<kLeft>(to, count);
  } else {
    constexpr int kPairs = sizeof(T) == 2 ? kRight : kStoredLeft;
    if constexpr (sizeof(T) == 1) {
      Unzip<kPairs, kPairs + 8, kRight>();
      Unzip<kPairs + 4, kPairs + 12, kRight + 8>();
    }
    Unzip<kLeft, kLeft + 4, kPairs>();
    Unzip<kLeft + 8, kLeft + 12, kPairs + 8>();
    Narrow<T>(finish);
    Store(to, count);
  }
}

template <typename In, typename Out>
[[gnu::always_inline]] inline void Requantize(const In* input, Out* output, int count,
                                              int32_t zero_point, const Finish finish) {
  for (; count > 0; count -= kBlock) {
    if constexpr (sizeof(In) == sizeof(Out)) {
      Load<In, kStoredLeft>(input, count);
      Widen<In, kLeft, kStoredLeft, kSpare>({zero_point, 1, {1, -1, 0}});
      Narrow<Out>(finish);
      Store(output, count);
    } else {
      LoadInOrder(input, count, zero_point);
      StoreInOrder(output, count, finish);
    }
  }
  OrderMemory();
}

}  // namespace kelvin::blocks

template <typename In, typename Out>
void KelvinRequantize(const KelvinRequantizeArgs& args) {
  kelvin::blocks::Requantize(args.input->data<In>(), args.output->mutable_data<Out>(), args.count,
                             args.input_zero_point, args.finish);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_REQUANTIZE_H_
