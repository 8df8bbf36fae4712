// SOFTMAX over long rows of int8, with the exponentials of kernels/exponential.h worked out in the
// lanes.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_LONG_SOFTMAX_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_LONG_SOFTMAX_H_

#include "builtin/kernels/kelvin/requantize.h"
#include "builtin/kernels/kelvin/softmax_divisor.h"

namespace kbench {

// A row has from 32 to 16,383 elements.
struct KelvinLongSoftmaxArgs {
  FixedPointSoftmaxArgs softmax;
  void* scratch;  // a word for each element of a row
};

namespace kelvin::blocks {

// The last register overlaps the one before, so that it is full.
inline int32_t Peak(const int8_t* row, int length, void* scratch) {
  SIMD("vld.b.x v0, %0", : : "r"(row + length - kRegisterBytes));
  for (; length > kRegisterBytes; length -= kRegisterBytes) {
    SIMD("vld.b.p.x v1, %0; vmax.b.vv v0, v0, v1", : "+r"(row));
  }
  SIMD("vsliden.w.4.vv v1, v0, v0; vmax.b.vv v2, v0, v1");
  SIMD("vsliden.w.2.vv v3, v2, v2; vmax.b.vv v4, v2, v3");
  SIMD("vsliden.w.1.vv v5, v4, v4; vmax.b.vv v6, v4, v5");
  SIMD("vsliden.b.2.vv v7, v6, v6; vmax.b.vv v8, v6, v7");
  SIMD("vsliden.b.1.vv v9, v8, v8; vmax.b.vv v10, v8, v9");
  SIMD("vst.b.x v10, %0", : : "r"(scratch));
  OrderMemory();
  return *static_cast<const int8_t*>(scratch);
}

constexpr int32_t kDecays[] = {DecayQ31(0.25), DecayQ31(0.5), DecayQ31(1), DecayQ31(2),
                               DecayQ31(4),    DecayQ31(8),   DecayQ31(16)};

// From gaps below the peak in kRight, to their weights in Q31, in kLeft.
[[gnu::always_inline]] inline void Weigh(Factor factor, int32_t radius) {
  constexpr int kX = kRight, kResult = kLeft, kA = 32, kB = 48, kQuarterBit = 24;
  // In Q26, or 1 beyond the radius.
  KELVIN_BLOCK_VX("vge.w", kA, kX, -radius);
  KELVIN_BLOCK_VX("vmul.w", kX, kX, 1 << factor.shift);
  KELVIN_BLOCK_VX("vdmulh.w.r", kX, kX, factor.multiplier);
  KELVIN_BLOCK_VX("vsel.w", kX, kA, 1);
  // ExpNearZero.
  KELVIN_BLOCK_VX("vor.w", kResult, kX, -(1 << kQuarterBit));
  KELVIN_BLOCK_VX("vmul.w", kResult, kResult, 32);
  KELVIN_BLOCK_VX("vadd.w", kResult, kResult, ToFixed(0.125, 31));
  KELVIN_BLOCK_VV("vdmulh.w.r", kA, kResult, kResult);
  KELVIN_BLOCK_VV("vdmulh.w.r", kB, kA, kA);
  KELVIN_BLOCK_VV("vdmulh.w.r", kA, kA, kResult);
  KELVIN_BLOCK_VX("vsha.w.r", kB, kB, 2);
  KELVIN_BLOCK_VV("vadd.w", kB, kB, kA);
  KELVIN_BLOCK_VV("vdmulh.w.r", kA, kResult, kResult);  // again, for want of registers
  KELVIN_BLOCK_VX("vdmulh.w.r", kB, kB, ToFixed(1.0 / 3, 31));
  KELVIN_BLOCK_VV("vhadd.w.r", kA, kA, kB);
  KELVIN_BLOCK_VV("vadd.w", kResult, kResult, kA);
  KELVIN_BLOCK_VX("vdmulh.w.r", kResult, kResult, DecayQ31(0.125));
  KELVIN_BLOCK_VX("vadd.w", kResult, kResult, DecayQ31(0.125));
  // A bit of x that is clear is one of the whole quarters that is set.
#pragma GCC unroll 1
  for (int bit = kQuarterBit; bit < 31; ++bit) {
    const int32_t decay = kDecays[bit - kQuarterBit];
    KELVIN_BLOCK_VX("vsra.w", kA, kX, bit);
    KELVIN_BLOCK_VX("vdmulh.w.r", kB, kResult, decay);
    KELVIN_BLOCK_VV("vsel.w", kResult, kA, kB);
  }
  KELVIN_BLOCK_VX("vne.w", kA, kX, 0);
  KELVIN_BLOCK_VX("vle.w", kB, kX, 0);
  KELVIN_BLOCK_VX("vsel.w", kResult, kA, INT32_MAX);
  KELVIN_BLOCK_VX("vsel.w", kResult, kB, 0);
}

// In Q19.
inline uint64_t SumOfWeights(const int32_t* weights, int length) {
  uint32_t lanes[8];
  SIMD("vdup.w.x.m v8, zero");
  for (; length > 0; length -= kGroupWords) {
    SIMD("vld.w.lp.xx.m v0, %0, %1", : "+r"(weights) : "r"(length));
    SIMD("vsha.w.r.vx.m v4, v0, %0; vadd.w.vv.m v8, v8, v4", : : "r"(12));
  }
  SIMD("vadd.w.vv v12, v8, v9; vadd3.w.vv v12, v10, v11; vst.w.x v12, %1", : "=m"(lanes) : "r"(
                                                                               lanes));
  uint64_t sum = 0;
  for (int i = 0; i < 8; ++i) sum += lanes[i];
  return sum;
}

}  // namespace kelvin::blocks

template <typename Out>
void KelvinLongSoftmax(const KelvinLongSoftmaxArgs& args) {
  using namespace kelvin::blocks;
  const FixedPointSoftmaxArgs all = args.softmax;
  const int length = all.input->dims[all.input->rank - 1];
  const int8_t* input = all.input->data<int8_t>();
  Out* output = all.output->mutable_data<Out>();
  int32_t* const weights = static_cast<int32_t*>(args.scratch);
  for (int left = all.input->size(); left > 0; left -= length, output += length) {
    const int32_t peak = Peak(input, length, weights);
    int32_t* to = weights;
    for (int count = length; count > 0; count -= kBlock) {
      LoadInOrder(input, count, peak);
      Weigh(all.factor, all.radius);
      StoreWords<kLeft>(to, count);
    }
    const auto [inverse, shift] = kelvin::SoftmaxDivisor<Out>(SumOfWeights(weights, length));
    const Scaling share = shift < 32 ? Scaling{1, inverse, shift} : Scaling{1, 0, 0};
    kelvin::blocks::Requantize(weights, output, length, 0,
                               {share, kLowest<Out>, kLowest<Out>, kHighest<Out>});
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_LONG_SOFTMAX_H_
