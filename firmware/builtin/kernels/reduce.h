// SUM, REDUCE_MAX, REDUCE_MIN and REDUCE_ALL.
#ifndef KBENCH_BUILTIN_KERNELS_REDUCE_H_
#define KBENCH_BUILTIN_KERNELS_REDUCE_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/kernels/mean.h"

namespace kbench {

struct ReduceArgs {
  const Tensor* input;
  const Tensor* output;
  int axes[kMaxRank];  // those that are folded away, each once
  int axis_count;
};

template <typename T>
constexpr T kLeast = kLowest<T>;
template <>
inline constexpr float kLeast<float> = -__FLT_MAX__;

template <typename T>
constexpr T kGreatest = kHighest<T>;
template <>
inline constexpr float kGreatest<float> = __FLT_MAX__;

// TFLM too calls `fold` through a pointer, for each element.
template <typename T>
[[gnu::noinline]] void Reduce(const ReduceArgs& args, T start, T (*fold)(T, T)) {
  FoldOverAxes<T>(args, args.output->mutable_data<T>(), args.output->size(), start, fold);
}

template <typename T>
void ReduceSum(const ReduceArgs& args) {
  Reduce<T>(args, 0, [](T sum, T x) -> T { return sum + x; });
}

template <typename T>
void ReduceMax(const ReduceArgs& args) {
  Reduce<T>(args, kLeast<T>, [](T best, T x) { return x > best ? x : best; });
}

template <typename T>
void ReduceMin(const ReduceArgs& args) {
  Reduce<T>(args, kGreatest<T>, [](T best, T x) { return x < best ? x : best; });
}

template <typename T>
void ReduceAll(const ReduceArgs& args) {
  Reduce<T>(args, true, [](T all, T x) { return all && x; });
}

// A mean whose factor does not divide.
template <typename T>
void QuantizedReduceSum(const MeanArgs& args) {
  QuantizedMean<T>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_REDUCE_H_
