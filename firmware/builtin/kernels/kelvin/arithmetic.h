// ADD, SUB, MUL and LEAKY_RELU. Each loads its next block while it works on this one. Arguments
// are copied out first, since a scalar load would wait behind the vector ones.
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
};

struct KelvinSumArgs {
  KelvinOperands operands;
  kelvin::blocks::Term left, right;
  bool subtracts;
  kelvin::blocks::Finish finish;
};

struct KelvinMulArgs {
  KelvinOperands operands;
  int32_t left_zero_point, right_zero_point;  // 0 for int16
  kelvin::blocks::Finish finish;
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
  const T* right =
      operands.right ? operands.right->data<T>() : static_cast<const T*>(operands.spread.storage);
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
  const bool subtracts = args.subtracts;
  Combine<T>(
      args.operands, args.finish,
      [&]() __attribute__((always_inline)) {
        Widen<T, kLeft, kStoredLeft, kSpare>(left);
        Widen<T, kRight, kStoredRight, kSpare>(right);
      },
      [&]() __attribute__((always_inline)) { SumTerms(left, right, subtracts); });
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
