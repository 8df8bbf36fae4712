// SELECT_V2, with broadcasting.
#ifndef KBENCH_BUILTIN_KERNELS_SELECT_H_
#define KBENCH_BUILTIN_KERNELS_SELECT_H_

#include "builtin/tensor.h"

namespace kbench {

// One loop over the output. An input that is broadcast along it has a stride of 0.
struct SelectAxis {
  int count;
  int condition_stride, left_stride, right_stride;
};

struct SelectArgs {
  const Tensor* condition;
  const Tensor* left;  // taken where the condition holds
  const Tensor* right;
  const Tensor* output;
  int rank;                   // at least 1
  SelectAxis axes[kMaxRank];  // innermost first
};

// Fills the output under axes[level] and returns where that part ends.
template <typename T>
T* SelectAlong(const SelectAxis* axes, int level, const bool* condition, const T* left,
               const T* right, T* output) {
  const auto [count, condition_stride, left_stride, right_stride] = axes[level];
  if (level > 0) {
    for (int i = 0; i < count; ++i) {
      output = SelectAlong(axes, level - 1, condition + i * condition_stride,
                           left + i * left_stride, right + i * right_stride, output);
    }
    return output;
  }
  if (condition_stride) {
    for (int i = 0; i < count; ++i) {
      output[i] = condition[i] ? left[i * left_stride] : right[i * right_stride];
    }
  } else if (const T* chosen = *condition ? left : right; *condition ? left_stride : right_stride) {
    __builtin_memcpy(output, chosen, count * sizeof(T));
  } else {
    const T value = *chosen;
    for (int i = 0; i < count; ++i) output[i] = value;
  }
  return output + count;
}

template <typename T>
void Select(const SelectArgs& args) {
  const bool* condition = args.condition->data<bool>();
  const T* left = args.left->data<T>();
  const T* right = args.right->data<T>();
  T* output = args.output->mutable_data<T>();
  const int64_t size = args.output->size();  // in 64 bits, as TFLM counts
  if (args.condition->size() == size && args.left->size() == size && args.right->size() == size) {
    for (int64_t i = 0; i < size; ++i) output[i] = condition[i] ? left[i] : right[i];
  } else {
    SelectAlong(args.axes, args.rank - 1, condition, left, right, output);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SELECT_H_
