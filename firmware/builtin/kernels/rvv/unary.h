// The activations, and QUANTIZE between integers.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_UNARY_H_
#define KBENCH_BUILTIN_KERNELS_RVV_UNARY_H_

#include "builtin/kernels/quantize.h"
#include "builtin/kernels/relu.h"
#include "builtin/kernels/rvv/curve.h"
#include "builtin/kernels/unary.h"

namespace kbench {

struct VectorLookUpArgs {
  const Tensor* input;
  const Tensor* output;
  int count;
  const uint8_t* table;  // the output's bits, by the input's
};

// Any function from bytes to bytes.
template <typename = void>
void VectorLookUp(const VectorLookUpArgs& args) {
  const uint8_t* const table = args.table;
  const uint8_t* input = args.input->data<uint8_t>();
  uint8_t* output = args.output->mutable_data<uint8_t>();
  for (size_t left = args.count, vl; left > 0; left -= vl, input += vl, output += vl) {
    vl = __riscv_vsetvl_e8m8(left);
    __riscv_vse8(output, __riscv_vluxei8(table, __riscv_vle8_v_u8m8(input, vl), vl), vl);
  }
}

struct VectorSigmoidArgs {
  const Tensor* input;
  const Tensor* output;
  int count;
  int32_t multiplier;  // with `shift`, as in TableSigmoidArgs
  int shift;
  const int32_t* segments;
};

namespace words {

template <bool kIsTanh>
inline void MapSigmoid(const VectorSigmoidArgs args) {
  const int16_t* input = args.input->data<int16_t>();
  int16_t* output = args.output->mutable_data<int16_t>();
  EachGroup(args.count, [&](int first, size_t vl) {
    const Words positions = Positions(Load(input + first, vl), args.multiplier, args.shift, vl);
    Store(output + first, Sigmoid<kIsTanh>(positions, args.segments, vl), vl);
  });
}

// `function` works between the input's zero point and the output's.
template <typename In, typename Out = In, typename Args, typename Function>
inline void MapCentred(const Args& args, Function function, int32_t min = kLowest<Out>) {
  const In* input = args.input->template data<In>();
  Out* output = args.output->template mutable_data<Out>();
  const int32_t input_offset = args.input_offset, output_offset = args.output_offset;
  EachGroup(args.input->size(), [&](int first, size_t vl) {
    Words values = function(LoadPlus(input + first, input_offset, vl), vl);
    if (output_offset) values = __riscv_vadd(values, output_offset, vl);
    Put(output + first, values, vl, min);
  });
}

}  // namespace words

template <typename = void>
void VectorLogistic(const VectorSigmoidArgs& args) {
  words::MapSigmoid<false>(args);
}

template <typename = void>
void VectorTanh(const VectorSigmoidArgs& args) {
  words::MapSigmoid<true>(args);
}

template <typename In, typename Out>
void VectorRequantize(const RequantizeArgs& args) {
  using namespace words;
  const Factor factor = args.factor;
  MapCentred<In, Out>(args, [factor](Words x, size_t vl) { return Scaled(x, factor, vl); });
}

template <typename T>
void VectorRelu(const QuantizedReluArgs& args) {
  using namespace words;
  const Factor factor = args.factor;
  MapCentred<T>(
      args, [factor](Words x, size_t vl) { return Scaled(x, factor, vl); }, args.output_offset);
}

template <typename T>
void VectorRelu6(const QuantizedRelu6Args& args) {
  using namespace words;
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  const int32_t zero = args.zero, six = args.six;
  EachGroup(args.input->size(), [&](int first, size_t vl) {
    Store(output + first, Between(Load(input + first, vl), zero, six, vl), vl);
  });
}

template <typename T>
void VectorAbs(const QuantizedUnaryArgs& args) {
  using namespace words;
  MapCentred<T>(args, [factor = args.factor, rescales = args.rescales](Words x, size_t vl) {
    x = __riscv_vmax(x, __riscv_vneg(x, vl), vl);
    return rescales ? Scaled(x, factor, vl) : x;
  });
}

template <typename T>
void VectorLeakyRelu(const QuantizedLeakyReluArgs& args) {
  using namespace words;
  const Factor factor = args.factor, leak = args.leak_factor;
  const int32_t sign = args.leak_sign;
  MapCentred<T>(args, [=](Words x, size_t vl) {
    // One of the two is zero, and stays so.
    const Words above = Scaled(__riscv_vmax(x, 0, vl), factor, vl);
    return __riscv_vmacc(above, sign, Scaled(__riscv_vmin(x, 0, vl), leak, vl), vl);
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_UNARY_H_
