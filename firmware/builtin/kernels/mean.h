// MEAN.
#ifndef KBENCH_BUILTIN_KERNELS_MEAN_H_
#define KBENCH_BUILTIN_KERNELS_MEAN_H_

#include "builtin/kernels/signed_rounding.h"
#include "builtin/tensor.h"

namespace kbench {

struct MeanArgs {
  const Tensor* input;
  const Tensor* output;
  int axes[kMaxRank];  // those that are averaged over, each once
  int axis_count;
  void* sums;  // an int32_t for each output element; null for floats, which are summed in place
  int32_t sum_offset;  // takes off the zero points of all the terms
  int32_t output_offset;
  Factor factor;  // includes the division by the number of terms
  Bounds bounds;
};

inline bool Contains(const int* items, int count, int wanted) {
  for (int i = 0; i < count; ++i) {
    if (items[i] == wanted) return true;
  }
  return false;
}

// Where the element at `position` lands once the first `count` of `axes` are dropped.
inline int IndexWithout(const Tensor& tensor, const int* position, const int* axes, int count) {
  int index = 0;
  for (int axis = 0; axis < tensor.rank; ++axis) {
    if (!Contains(axes, count, axis)) index = index * tensor.dims[axis] + position[axis];
  }
  return index;
}

// Steps to the next element in storage order, and says whether there is one.
inline bool NextPosition(const Tensor& tensor, int* position) {
  for (int axis = tensor.rank - 1; axis >= 0; --axis) {
    if (++position[axis] < tensor.dims[axis]) return true;
    position[axis] = 0;
  }
  return false;
}

// Folds each element of the input into its place among `size` results, in storage order.
template <typename T, typename Args, typename Result, typename Fold>
inline void FoldOverAxes(const Args& args, Result* results, int size, Result start, Fold fold) {
  const Tensor& input = *args.input;
  const T* values = input.data<T>();
  for (int i = 0; i < size; ++i) results[i] = start;
  int position[kMaxRank] = {};
  do {
    const T value = values[IndexWithout(input, position, args.axes, 0)];
    Result& result = results[IndexWithout(input, position, args.axes, args.axis_count)];
    result = fold(result, value);
  } while (NextPosition(input, position));
}

template <typename T, typename Sum>
inline void SumOverAxes(const MeanArgs& args, Sum* sums, int size) {
  FoldOverAxes<T>(args, sums, size, Sum{0}, [](Sum sum, T value) { return sum + value; });
}

template <typename T>
void QuantizedMean(const MeanArgs& args) {
  const int size = args.output->size();
  int32_t* sums = static_cast<int32_t*>(args.sums);
  T* results = args.output->mutable_data<T>();
  SumOverAxes<T>(args, sums, size);
  for (int i = 0; i < size; ++i) {
    const int32_t mean = RescaleSigned(sums[i] + args.sum_offset, args.factor);
    results[i] = static_cast<T>(Clamp(mean + args.output_offset, args.bounds.min, args.bounds.max));
  }
}

template <typename T>
void Mean(const MeanArgs& args) {
  const int size = args.output->size();
  const T terms = static_cast<T>(args.input->size() / size);
  T* results = args.output->mutable_data<T>();
  SumOverAxes<T>(args, results, size);
  for (int i = 0; i < size; ++i) results[i] /= terms;
}

// Global average pooling, for which TFLM too has a shorter way.
template <typename T>
void SpatialMean(const MeanArgs& args) {
  const Tensor& input = *args.input;
  const int pixels = input.dims[1] * input.dims[2];
  const int depth = input.dims[3];
  const T* values = input.data<T>();
  T* results = args.output->mutable_data<T>();
  for (int n = 0; n < input.dims[0]; ++n) {
    for (int channel = 0; channel < depth; ++channel) {
      T sum = 0;
      for (int pixel = 0; pixel < pixels; ++pixel) {
        sum += values[(n * pixels + pixel) * depth + channel];
      }
      results[n * depth + channel] = sum / static_cast<T>(pixels);
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_MEAN_H_
