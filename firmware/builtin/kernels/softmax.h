// SOFTMAX along the last axis.
#ifndef KBENCH_BUILTIN_KERNELS_SOFTMAX_H_
#define KBENCH_BUILTIN_KERNELS_SOFTMAX_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/kernels/exponential.h"

namespace kbench {

struct SoftmaxArgs {
  const Tensor* input;
  const Tensor* output;
  float beta;
};

struct FixedPointSoftmaxArgs {
  const Tensor* input;
  const Tensor* output;
  Factor factor;   // from input steps to Q26, beta included
  int32_t radius;  // an input more steps than this below its row's peak counts for nothing
};

struct TableSoftmaxArgs {
  const Tensor* input;
  const Tensor* output;
  Factor factor;  // from input steps to positions in exp_table, beta included
  const int16_t* exp_table;
  const int16_t* reciprocal_table;
};

// Calls normalise(input, output, length, peak) for each row, `peak` being its largest input.
template <typename In, typename Out, typename Args, typename Normalise>
inline void ForEachRow(const Args& args, Normalise normalise) {
  const int length = args.input->dims[args.input->rank - 1];
  const int size = args.input->size();
  for (int start = 0; start < size; start += length) {
    const In* input = args.input->template data<In>() + start;
    In peak = input[0];
    for (int i = 1; i < length; ++i) {
      if (peak < input[i]) peak = input[i];
    }
    normalise(input, args.output->template mutable_data<Out>() + start, length, peak);
  }
}

template <typename T>
void Softmax(const SoftmaxArgs& args) {
  ForEachRow<T, T>(args, [&args](const T* input, T* output, int length, T peak) {
    T total = 0;
    for (int i = 0; i < length; ++i) {
      output[i] = __builtin_expf((input[i] - peak) * args.beta);
      total += output[i];
    }
    for (int i = 0; i < length; ++i) output[i] /= total;
  });
}

// The output is too narrow to hold the exponentials, so each is computed twice.
template <typename In, typename Out>
void FixedPointSoftmax(const FixedPointSoftmaxArgs& args) {
  ForEachRow<In, Out>(args, [&args](const In* input, Out* output, int length, In peak) {
    const auto weight = [&](int i) -> int32_t {
      const int32_t gap = input[i] - peak;
      if (gap < -args.radius) return 0;
      return ExpOfNegative<26>(MultiplyQ31(gap << args.factor.shift, args.factor.multiplier));
    };
    uint64_t sum = 0;  // Q19; the peak alone makes it 1
    for (int i = 0; i < length; ++i) sum += ShiftRightRounded(weight(i), 12);
    const uint32_t total = sum < INT32_MAX ? sum : INT32_MAX;

    // total = (1 + fraction) * 2^(12 - zeros)
    const int zeros = __builtin_clz(total);
    const int32_t inverse = OneOverOnePlus((total << zeros) & INT32_MAX);
    const int shift = 12 - zeros + 31 - 8 * sizeof(Out);
    for (int i = 0; i < length; ++i) {
      // A longer shift leaves under half a step. TFLM aborts on such a row.
      const int32_t share =
          shift < 32 ? ShiftRightRounded(MultiplyQ31(weight(i), inverse), shift) : 0;
      output[i] = Saturate<Out>(share + kLowest<Out>);
    }
  });
}

// Reads a table of 513 knots that span the positions 0 to 65535.
inline int32_t Interpolate(const int16_t* table, int32_t position) {
  position = Clamp<int32_t>(position, 0, UINT16_MAX);
  const int16_t* knot = table + (position >> 7);
  return knot[0] + (((knot[1] - knot[0]) * (position & 127) + 64) >> 7);
}

template <typename T>
void TableSoftmax(const TableSoftmaxArgs& args) {
  ForEachRow<T, T>(args, [&args](const T* input, T* output, int length, T peak) {
    uint32_t total = 0;  // Q15
    for (int i = 0; i < length; ++i) {
      const int32_t gap = input[i] - peak;
      output[i] = Interpolate(args.exp_table, UINT16_MAX + RescaleSigned(gap, args.factor));
      total += output[i];
    }

    // total = mantissa * 2^(15 - zeros), with the mantissa from 1 to 2 in Q16
    const int zeros = __builtin_clz(total);
    const int32_t mantissa = ((total << (zeros - 1)) + (1 << 13)) >> 14;
    const int64_t inverse = Interpolate(args.reciprocal_table, mantissa - (1 << 16));
    const int shift = 31 - zeros;
    for (int i = 0; i < length; ++i) {
      output[i] = Saturate<T>((output[i] * inverse + (1 << (shift - 1))) >> shift);
    }
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SOFTMAX_H_
