// L2_NORMALIZATION and LOG_SOFTMAX, along the last axis.
#ifndef KBENCH_BUILTIN_KERNELS_NORMALIZATION_H_
#define KBENCH_BUILTIN_KERNELS_NORMALIZATION_H_

#include "builtin/kernels/roots.h"
#include "builtin/kernels/softmax.h"

namespace kbench {

struct QuantizedL2NormalizationArgs {
  const Tensor* input;
  const Tensor* output;  // in Q7, whatever it declares
  int32_t input_offset;
};

// Calls normalise(input, output, length, sum) for each row, `sum` being that of square(element).
template <typename T, typename Args, typename Square, typename Normalise>
inline void ForEachSumOfSquares(const Args& args, Square square, Normalise normalise) {
  const int length = args.input->dims[args.input->rank - 1];
  const int size = args.input->size();
  for (int start = 0; start < size; start += length) {
    const T* input = args.input->template data<T>() + start;
    decltype(square(T{})) sum = 0;
    for (int i = 0; i < length; ++i) sum += square(input[i]);
    normalise(input, args.output->template mutable_data<T>() + start, length, sum);
  }
}

template <typename T>
void L2Normalization(const UnaryArgs& args) {
  constexpr T kLeastNorm = 1e-6f;
  const auto square = [](T x) { return x * x; };
  ForEachSumOfSquares<T>(args, square, [](const T* input, T* output, int length, T sum) {
    const T root = __builtin_sqrtf(sum), norm = root < kLeastNorm ? kLeastNorm : root;
    for (int i = 0; i < length; ++i) output[i] = input[i] / norm;
  });
}

template <typename T>
void QuantizedL2Normalization(const QuantizedL2NormalizationArgs& args) {
  const int32_t offset = args.input_offset;
  const auto square = [offset](T x) -> uint32_t { return (x + offset) * (x + offset); };
  ForEachSumOfSquares<T>(args, square,
                         [offset](const T* input, T* output, int length, int32_t sum) {
                           const Factor factor = InverseRoot(sum, 7);
                           for (int i = 0; i < length; ++i)
                             output[i] = Saturate<T>(RescaleSigned(input[i] + offset, factor));
                         });
}

template <typename T>
void LogSoftmax(const UnaryArgs& args) {
  ForEachRow<T, T>(args, [](const T* input, T* output, int length, T peak) {
    T total = 0;
    for (int i = 0; i < length; ++i) total += __builtin_expf(input[i] - peak);
    const T logarithm = __builtin_logf(total);
    for (int i = 0; i < length; ++i) output[i] = input[i] - peak - logarithm;
  });
}

// The output is in Q4, with the type's highest value for 0.
template <typename T>
void FixedPointLogSoftmax(const FixedPointSoftmaxArgs& args) {
  ForEachRow<T, T>(args, [&args](const T* input, T* output, int length, T peak) {
    uint32_t total = 0;  // Q19
    for (int i = 0; i < length; ++i) {
      const int32_t gap = input[i] - peak;
      if (gap < -args.radius) continue;
      total += ShiftRightRounded(ExpOfNegative<26>(RescaleSigned(gap, args.factor)), 12);
    }
    const int32_t logarithm = Logarithm(Clamp<uint32_t>(total, 1, INT32_MAX));
    for (int i = 0; i < length; ++i) {
      const int32_t gap = input[i] - peak;
      const int32_t x = gap < -args.radius ? INT32_MIN : RescaleSigned(gap, args.factor);
      output[i] = int64_t{x} - logarithm <= INT32_MIN
                      ? kLowest<T>
                      : Saturate<T>(ShiftRightRounded(x - logarithm, 22) + kHighest<T>);
    }
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_NORMALIZATION_H_
