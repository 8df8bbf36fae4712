// How a function of two tensors walks them, with broadcasting.
#ifndef KBENCH_BUILTIN_KERNELS_BROADCAST_H_
#define KBENCH_BUILTIN_KERNELS_BROADCAST_H_

#include "builtin/tensor.h"

namespace kbench {

// One loop over the output. An input that is broadcast along it has a stride of 0.
struct BroadcastAxis {
  int count;
  int left_stride, right_stride;
};

struct Operands {
  const Tensor* left;
  const Tensor* right;
  const Tensor* output;
  int rank;                      // at least 1
  BroadcastAxis axes[kMaxRank];  // innermost first
};

struct OperandOffsets {
  int32_t left, right, output;
};

struct BinaryArgs {
  Operands operands;
};

// Fills the output under axes[level] and returns where that part ends.
template <typename Left, typename Right, typename Out, typename Function>
[[gnu::noinline]] Out* CombineAxis(const BroadcastAxis* axes, int level, const Left* left,
                                   const Right* right, Out* output, Function function) {
  const auto [count, left_stride, right_stride] = axes[level];
  if (level > 0) {
    for (int i = 0; i < count; ++i, left += left_stride, right += right_stride) {
      output = CombineAxis(axes, level - 1, left, right, output, function);
    }
    return output;
  }
  // The innermost stride is 1, or 0 for an input that is broadcast, which is then read once.
  if (left_stride == 0) {
    const Left fixed = *left;
    for (int i = 0; i < count; ++i) output[i] = static_cast<Out>(function(fixed, right[i]));
  } else if (right_stride == 0) {
    const Right fixed = *right;
    for (int i = 0; i < count; ++i) output[i] = static_cast<Out>(function(left[i], fixed));
  } else {
    for (int i = 0; i < count; ++i) output[i] = static_cast<Out>(function(left[i], right[i]));
  }
  return output + count;
}

// Without broadcasting this is one loop, with `flat` inlined into it. With it, TFLM often reaches
// the same function in another way, such as through a pointer, for which `spread` stands.
template <typename T, typename Out = T, typename Right = T, typename Counter = int, typename Flat,
          typename Spread>
[[gnu::flatten]] inline void Combine(const Operands& operands, Flat flat, Spread spread) {
  const T* left = operands.left->data<T>();
  const Right* right = operands.right->data<Right>();
  Out* output = operands.output->mutable_data<Out>();
  const Counter size = operands.output->size();
  if (operands.left->size() == size && operands.right->size() == size) {
    for (Counter i = 0; i < size; ++i) output[i] = static_cast<Out>(flat(left[i], right[i]));
  } else {
    CombineAxis(operands.axes, operands.rank - 1, left, right, output, spread);
  }
}

template <typename T, typename Out = T, typename Right = T, typename Counter = int,
          typename Function>
inline void Combine(const Operands& operands, Function function) {
  Combine<T, Out, Right, Counter>(operands, function, function);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_BROADCAST_H_
