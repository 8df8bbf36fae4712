// ADD, SUB, MUL, SQUARED_DIFFERENCE, MAXIMUM, MINIMUM, PRELU and LEAKY_RELU. Most load their next
// block while they work on this one. Arguments are copied out first, since a scalar load would wait
// behind the vector ones.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_ARITHMETIC_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_ARITHMETIC_H_

#include "builtin/kernels/kelvin/blocks.h"
#include "builtin/kernels/kelvin/moves.h"
#include "builtin/kernels/kelvin/warm.h"

namespace kbench {

// An input that is broadcast is first spread out, in the output itself or else in scratch.
struct KelvinOperands {
  const Tensor* left;
  const Tensor* right;  // null if it is in the scratch
  const Tensor* output;
  int count;
  KelvinMovesArgs spread;

  template <typename T>
  const T* right_data() const {
    return right ? right->data<T>() : static_cast<const T*>(spread.storage);
  }
};

struct KelvinSumArgs {
  KelvinOperands operands;
  kelvin::blocks::Term left, right;
  bool subtracts, squares;
  kelvin::blocks::Finish finish;
};

struct KelvinMulArgs {
  KelvinOperands operands;
  int32_t left_zero_point, right_zero_point;  // 0 for int16
  kelvin::blocks::Finish finish;
};

struct KelvinExtremeArgs {
  KelvinOperands operands;
  bool is_maximum;
};

// The slopes are the right operand, in the input's type.
struct KelvinPreluArgs {
  KelvinOperands operands;
  int32_t input_zero_point, slope_zero_point;
  kelvin::blocks::Scaling above, below;
  int32_t output_zero_point;
};

// The sum of two terms, of which one is zero: the input's part above its zero point, and below.
struct KelvinLeakyReluArgs {
  const Tensor* input;
  const Tensor* output;
  int count;
  kelvin::blocks::Term above, below;
  bool subtracts;
  int32_t output_zero_point;
};

namespace kelvin::blocks {

// `begin` takes what it needs from the stored blocks, and `end` leaves words in kLeft.
template <typename T, typename Begin, typename End>
[[gnu::always_inline]] inline void Combine(const KelvinOperands& operands, const Finish finish,
                                           Begin begin, End end) {
  const T* left = operands.left->data<T>();
  const T* right = operands.right_data<T>();
  T* output = operands.output->mutable_data<T>();
  int count = operands.count;
  if (count == 0) return;
  Load<T, kStoredLeft>(left, count);
  Load<T, kStoredRight>(right, count);
  for (; count > 0; count -= kBlock) {
    begin();
    if (count > kBlock) {
      Load<T, kStoredLeft>(left, count - kBlock);
      Load<T, kStoredRight>(right, count - kBlock);
    }
    end();
    if (count >= kBlock) Warm<kBlock * sizeof(T)>(output);
    Narrow<T>(finish);
    Store(output, count);
  }
  OrderMemory();
}

[[gnu::always_inline]] inline void SumTerms(const Term& left, const Term& right, bool subtracts) {
  Multiply<kLeft>(left.scaling);
  Multiply<kRight>(right.scaling);
  ShiftRight<kLeft>(left.scaling);
  ShiftRight<kRight>(right.scaling);
  if (subtracts) {
    KELVIN_BLOCK_VV("vsub.w", kLeft, kLeft, kRight);
  } else {
    KELVIN_BLOCK_VV("vadd.w", kLeft, kLeft, kRight);
  }
}

}  // namespace kelvin::blocks

template <typename T>
void KelvinSum(const KelvinSumArgs& args) {
  using namespace kelvin::blocks;
  if (args.operands.spread.count) KelvinMoves(args.operands.spread);
  const Term left = args.left, right = args.right;
  const bool subtracts = args.subtracts, squares = args.squares;
  Combine<T>(
      args.operands, args.finish,
      [&]() __attribute__((always_inline)) {
        Widen<T, kLeft, kStoredLeft, kSpare>(left);
        Widen<T, kRight, kStoredRight, kSpare>(right);
      },
      [&]() __attribute__((always_inline)) {
        SumTerms(left, right, subtracts);
        if (squares) KELVIN_BLOCK_VV("vmul.w", kLeft, kLeft, kLeft);
      });
}

template <typename T>
void KelvinMul(const KelvinMulArgs& args) {
  using namespace kelvin::blocks;
  if (args.operands.spread.count) KelvinMoves(args.operands.spread);
  const int32_t zero_points[] = {args.left_zero_point, args.right_zero_point};
  const auto multiply = [&]() __attribute__((always_inline)) {
    if constexpr (sizeof(T) == 1) {
      KELVIN_GROUP_VX("vsubw.h", kSpare, kStoredLeft, zero_points[0]);
      KELVIN_GROUP_VX("vsubw.h", kRight, kStoredRight, zero_points[1]);
    }
    constexpr int kA = sizeof(T) == 1 ? kSpare : kStoredLeft;
    constexpr int kB = sizeof(T) == 1 ? kRight : kStoredRight;
    KELVIN_GROUP_VV("vmulw.w", kLeft, kA, kB);
    KELVIN_GROUP_VV("vmulw.w", kLeft + 8, kA + 4, kB + 4);
  };
  Combine<T>(args.operands, args.finish, multiply, [] {});
}

template <typename T>
void KelvinExtreme(const KelvinExtremeArgs& args) {
  if (args.operands.spread.count) KelvinMoves(args.operands.spread);
  const T* left = args.operands.left->data<T>();
  const T* right = args.operands.right_data<T>();
  T* output = args.operands.output->mutable_data<T>();
  const bool is_maximum = args.is_maximum;
  for (int bytes = args.operands.count * sizeof(T); bytes > 0;
       bytes -= kelvin::moves::kGroupBytes) {
    SIMD("vld.b.lp.xx.m v0, %0, %1", : "+r"(left) : "r"(bytes));
    SIMD("vld.b.lp.xx.m v4, %0, %1", : "+r"(right) : "r"(bytes));
    if (is_maximum) {
      SIMD_FOR(T, "vmax", ".vv.m v8, v0, v4");
    } else {
      SIMD_FOR(T, "vmin", ".vv.m v8, v0, v4");
    }
    SIMD("vst.b.lp.xx.m v8, %0, %1", : "+r"(output) : "r"(bytes));
  }
  kelvin::OrderMemory();
}

template <typename T>
void KelvinPrelu(const KelvinPreluArgs& args) {
  using namespace kelvin::blocks;
  if (args.operands.spread.count) KelvinMoves(args.operands.spread);
  const Term above = {args.input_zero_point, 1, args.above};
  const Term below = {args.slope_zero_point, 1, args.below};
  Combine<T>(
      args.operands, {{1, -1, 0}, args.output_zero_point, kLowest<T>, kHighest<T>},
      [&]() __attribute__((always_inline)) {
        Widen<T, kLeft, kStoredLeft, kSpare>(above);
        Widen<T, kRight, kStoredRight, kSpare>(below);
      },
      [&]() __attribute__((always_inline)) {
        KELVIN_BLOCK_VX("vmin.w", kSpare, kLeft, 0);
        KELVIN_BLOCK_VX("vmax.w", kLeft, kLeft, 0);
        KELVIN_BLOCK_VV("vmul.w", kRight, kRight, kSpare);
        SumTerms(above, below, false);
      });
}

template <typename T>
void KelvinLeakyRelu(const KelvinLeakyReluArgs& args) {
  using namespace kelvin::blocks;
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  const Term above = args.above, below = args.below;
  const bool subtracts = args.subtracts;
  const Finish finish = {{1, -1, 0}, args.output_zero_point, kLowest<T>, kHighest<T>};
  int count = args.count;
  if (count == 0) return;
  Load<T, kStoredLeft>(input, count);
  for (; count > 0; count -= kBlock) {
    if constexpr (sizeof(T) == 1) {
      KELVIN_GROUP_VX("vmax.b", kStoredRight, kStoredLeft, above.zero_point);
      KELVIN_GROUP_VX("vmin.b", kStoredRight + 4, kStoredLeft, above.zero_point);
      Widen<T, kLeft, kStoredRight, kSpare>(above);
      Widen<T, kRight, kStoredRight + 4, kSpare>(below);
    } else {
      KELVIN_GROUP_VX("vmin.h", kSpare, kStoredLeft, above.zero_point);
      KELVIN_GROUP_VX("vmin.h", kSpare + 4, kStoredLeft + 4, above.zero_point);
      KELVIN_GROUP_VX("vmax.h", kStoredRight, kStoredLeft, above.zero_point);
      KELVIN_GROUP_VX("vmax.h", kStoredRight + 4, kStoredLeft + 4, above.zero_point);
      Widen<T, kRight, kSpare, kSpare>(below);
      Widen<T, kLeft, kStoredRight, kSpare>(above);
    }
    if (count > kBlock) Load<T, kStoredLeft>(input, count - kBlock);
    SumTerms(above, below, subtracts);
    if (count >= kBlock) kelvin::Warm<kBlock * sizeof(T)>(output);
    Narrow<T>(finish);
    Store(output, count);
  }
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_ARITHMETIC_H_
