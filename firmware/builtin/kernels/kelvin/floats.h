// QUANTIZE from float32 and DEQUANTIZE, in integers alone. Both give the bits of the reference
// kernels' float arithmetic.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_FLOATS_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_FLOATS_H_

#include "builtin/kernels/kelvin/requantize.h"

namespace kbench {

// The scale is a normal float: mantissa * 2^(exponent - 150).
struct KelvinAffineArgs {
  const Tensor* input;
  const Tensor* output;
  int count;
  int32_t zero_point;
  int32_t mantissa, exponent;
  uint32_t reciprocal;  // 2^54 / mantissa
};

// round(|x| / scale) is k or k + 1, where k is the whole part of a close estimate. It is k + 1 if
// the quotient rounds to a float of at least k + 1/2, that is, if it falls short of that by under
// half a unit in the last place. The shortfall is small, so 32 bits hold it exactly.
template <typename T>
void KelvinQuantize(const KelvinAffineArgs& args) {
  using namespace kelvin::blocks;
  constexpr int kBits = kRight, kShift = kLeft, kRest = 32, kWhole = 48;
  constexpr int kSaturatingShift = 20;  // the quotient is then over 2^17
  const int32_t* input = args.input->data<int32_t>();
  T* output = args.output->mutable_data<T>();
  const int32_t mantissa = args.mantissa, quarter_exponent = args.exponent - 2;
  const uint32_t reciprocal = args.reciprocal;
  const Finish finish = {{1, -1, 0}, args.zero_point, kLowest<T>, kHighest<T>};
  for (int count = args.count; count > 0; count -= kBlock) {
    LoadWords<kBits>(input, count);
    // The quotient, in quarters, is x's mantissa << shift, over the scale's.
    KELVIN_BLOCK_VX("vsll.w", kShift, kBits, 1);
    KELVIN_BLOCK_VX("vsll.w", kRest, kBits, 8);
    KELVIN_BLOCK_VX("vsrl.w", kShift, kShift, 24);
    KELVIN_BLOCK_VX("vor.w", kRest, kRest, INT32_MIN);
    KELVIN_BLOCK_VX("vsub.w", kShift, kShift, quarter_exponent);
    KELVIN_BLOCK_VX("vmulh.w.u", kWhole, kRest, reciprocal);
    KELVIN_BLOCK_VX("vmax.w", kShift, kShift, 0);
    KELVIN_BLOCK_VX("vsrl.w", kRest, kRest, 8);
    KELVIN_BLOCK_VX("vmin.w", kShift, kShift, kSaturatingShift);
    KELVIN_BLOCK_VV("vsll.w", kRest, kRest, kShift);
    KELVIN_BLOCK_VX("vrsub.w", kShift, kShift, 32);
    KELVIN_BLOCK_VV("vshl.w", kWhole, kWhole, kShift);
    // Take k + 1/2 away, and scale what is left so that half a unit in its last place is 1.
    KELVIN_BLOCK_VX("vmul.w", kShift, kWhole, 4);
    KELVIN_BLOCK_VX("vadd.w", kShift, kShift, 2);
    KELVIN_BLOCK_VX("vmacc.w", kRest, kShift, -mantissa);
    KELVIN_BLOCK_V("vclz.w", kShift, kShift);
    KELVIN_BLOCK_VX("vrsub.w", kShift, kShift, 7);
    KELVIN_BLOCK_VV("vsha.w", kRest, kRest, kShift);  // to the left, saturating
    KELVIN_BLOCK_VX("vsra.w", kBits, kBits, 31);
    KELVIN_BLOCK_VX("vgt.w", kRest, kRest, -mantissa);
    KELVIN_BLOCK_VX("vor.w", kBits, kBits, 1);
    KELVIN_BLOCK_VV("vadd.w", kWhole, kWhole, kRest);
    KELVIN_BLOCK_VV("vmul.w", kBits, kBits, kWhole);
    StoreInOrder(output, count, finish);
  }
  kelvin::OrderMemory();
}

// The exact product of the steps and the scale, rounded once, with ties going to the even float.
template <typename T>
void KelvinDequantize(const KelvinAffineArgs& args) {
  using namespace kelvin::blocks;
  constexpr int kSteps = kRight, kProduct = kLeft, kZeros = 32, kWork = 48;
  const T* input = args.input->data<T>();
  int32_t* output = args.output->mutable_data<int32_t>();
  const int32_t zero_point = args.zero_point, top = args.mantissa << 7, exponent = args.exponent;
  for (int count = args.count; count > 0; count -= kBlock) {
    LoadInOrder(input, count, zero_point);
    KELVIN_BLOCK_VX("vabsd.w", kProduct, kSteps, 0);
    KELVIN_BLOCK_V("vclz.w", kZeros, kProduct);
    KELVIN_BLOCK_VV("vsll.w", kProduct, kProduct, kZeros);
    // The high word, whose last bit says whether the low one has any.
    KELVIN_BLOCK_VX("vmul.w", kWork, kProduct, top);
    KELVIN_BLOCK_VX("vmulh.w.u", kProduct, kProduct, top);
    KELVIN_BLOCK_VX("vne.w", kWork, kWork, 0);
    KELVIN_BLOCK_VV("vor", kProduct, kProduct, kWork);
    // Bring its first bit to place 30, and round off the last seven.
    KELVIN_BLOCK_VX("vlt.w", kWork, kProduct, 1 << 30);
    KELVIN_BLOCK_VV("vsll.w", kProduct, kProduct, kWork);
    KELVIN_BLOCK_VV("vadd.w", kZeros, kZeros, kWork);
    KELVIN_BLOCK_VX("vsrl.w", kWork, kProduct, 7);
    KELVIN_BLOCK_VX("vand.w", kWork, kWork, 1);
    KELVIN_BLOCK_VX("vadd.w", kProduct, kProduct, 0x3F);
    KELVIN_BLOCK_VV("vadd.w", kProduct, kProduct, kWork);
    KELVIN_BLOCK_VX("vsrl.w", kProduct, kProduct, 7);
    // The mantissa's first bit adds 1 to the exponent.
    KELVIN_BLOCK_VX("vrsub.w", kZeros, kZeros, exponent + 31);
    KELVIN_BLOCK_VX("vne.w", kWork, kSteps, 0);
    KELVIN_BLOCK_VX("vmacc.w", kProduct, kZeros, 1 << 23);
    KELVIN_BLOCK_VX("vand.w", kSteps, kSteps, INT32_MIN);
    KELVIN_BLOCK_VV("vmacc.w", kSteps, kProduct, kWork);
    StoreWords<kSteps>(output, count);
  }
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_FLOATS_H_
