// SOFTMAX. Scalar code reads the exponentials from a table, since the SIMD unit cannot gather.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_SOFTMAX_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_SOFTMAX_H_

#include "builtin/kernels/kelvin/curves.h"
#include "builtin/kernels/kelvin/softmax_divisor.h"

namespace kbench {

struct KelvinSoftmaxArgs {
  const Tensor* input;
  const Tensor* output;
  const uint32_t* weights;  // in Q31, by how far an input lies below its row's peak
};

struct KelvinTableSoftmaxArgs {
  TableSoftmaxArgs softmax;  // without its exp_table
  kelvin::blocks::Scaling scaling;
  const int32_t* segments;  // 512 of: slope << 16 | height
  void* scratch;            // a block of words
};

template <typename Out>
void KelvinSoftmax(const KelvinSoftmaxArgs& args) {
  ForEachRow<int8_t, Out>(
      args, [&args](const int8_t* input, Out* __restrict output, int length, int8_t peak) {
        const uint32_t* const weights = args.weights + peak;
        uint64_t sum = 0;
        for (int i = 0; i < length; ++i) sum += (weights[-input[i]] + (1 << 11)) >> 12;
        const kelvin::Divisor divisor = kelvin::SoftmaxDivisor<Out>(sum);
        const bool is_all_zero = divisor.shift > 31;
        const uint32_t inverse = is_all_zero ? 0 : divisor.inverse;
        const int shift = is_all_zero ? 31 : divisor.shift;
        // Nothing is negative, so both roundings are one addition.
        const uint64_t halves = (uint64_t{1} << (shift + 30)) + (1 << 30);
        for (int i = 0; i < length; ++i) {
          const uint32_t high = (uint64_t{weights[-input[i]]} * inverse + halves) >> 32;
          const int32_t share = (high >> (shift - 1)) + kLowest<Out>;
          output[i] = share < kHighest<Out> ? share : kHighest<Out>;
        }
      });
}

template <typename T>
void KelvinTableSoftmax(const KelvinTableSoftmaxArgs& args) {
  using namespace kelvin::blocks;
  constexpr int kStepBits = 7;
  constexpr Finish kAsItIs = {{1, -1, 0}, 0, kLowest<T>, kHighest<T>};
  const Scaling scaling = args.scaling;
  ForEachRow<T, T>(args.softmax, [&](const T* input, T* const row, int length, T peak) {
    T* output = row;
    for (int count = length; count > 0; count -= kBlock) {
      Load<T, kStoredLeft>(input, count);
      Widen<T, kLeft, kStoredLeft, kSpare>({peak, 1, scaling});
      Multiply<kLeft>(scaling);
      ShiftRight<kLeft>(scaling);
      KELVIN_BLOCK_VX("vadd.w", kLeft, kLeft, UINT16_MAX);
      KELVIN_BLOCK_VX("vmax.w", kLeft, kLeft, 0);
      KELVIN_BLOCK_VX("vmin.w", kLeft, kLeft, UINT16_MAX);
      KELVIN_BLOCK_VX("vsrl.w", kSegment, kLeft, kStepBits);
      KELVIN_BLOCK_VX("vmul.w", kSegment, kSegment, 4);
      KELVIN_BLOCK_VX("vand.w", kLeft, kLeft, (1 << kStepBits) - 1);
      Gather<kSegment>(args.segments, static_cast<int32_t*>(args.scratch), count);
      kelvin::blocks::Interpolate(kStepBits, kStepBits);
      Narrow<T>(kAsItIs);
      Store(output, count);
    }
    kelvin::OrderMemory();
    uint32_t total = 0;
    for (int i = 0; i < length; ++i) total += row[i];
    const kelvin::Divisor divisor = kelvin::TableSoftmaxDivisor(args.softmax, total);
    input = output = row;
    for (int count = length; count > 0; count -= kBlock) {
      Load<T, kStoredLeft>(input, count);
      Widen<T, kLeft, kStoredLeft, kSpare>({0, divisor.inverse, {}});
      ShiftRight<kLeft>({1, -1, divisor.shift});
      Narrow<T>(kAsItIs);
      Store(output, count);
    }
  });
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_SOFTMAX_H_
