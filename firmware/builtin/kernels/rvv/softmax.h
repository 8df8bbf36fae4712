// SOFTMAX along the last axis, with the arithmetic of kernels/softmax.h.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_SOFTMAX_H_
#define KBENCH_BUILTIN_KERNELS_RVV_SOFTMAX_H_

#include "builtin/kernels/rvv/curve.h"
#include "builtin/kernels/softmax.h"

namespace kbench {

struct VectorSoftmaxArgs {
  const Tensor* input;
  const Tensor* output;
  const int32_t* weights;  // Q31, by how far an input lies below its row's peak
  int last;                // the index of the weight of any that lies further
};

namespace words {

// In 32 bits, since Coral NPU does not extend the sign of a narrower element that it hands over.
template <typename T>
inline int32_t Peak(const T* row, int length) {
  vint32m1_t peak = __riscv_vmv_s_x_i32m1(kLowest<T>, 1);
  EachGroup(length, [&](int first, size_t vl) {
    peak = __riscv_vredmax(LoadPlus(row + first, 0, vl), peak, vl);
  });
  return __riscv_vmv_x(peak);
}

inline int32_t Total(Words values, size_t vl) {
  return __riscv_vmv_x(__riscv_vredsum(values, __riscv_vmv_s_x_i32m1(0, vl), vl));
}

// As the scalar Interpolate.
inline Halves Interpolated(const int16_t* table, Words positions, size_t vl) {
  const vuint16m4_t within =
      __riscv_vnclipu(__riscv_vreinterpret_u32m8(__riscv_vmax(positions, 0, vl)), 0, kHalfUp, vl);
  const vuint16m4_t knots = __riscv_vsll(__riscv_vsrl(within, 7, vl), 1, vl);
  const Halves low = __riscv_vluxei16(table, knots, vl);
  const Halves rise = __riscv_vsub(__riscv_vluxei16(table + 1, knots, vl), low, vl);
  const Halves along = __riscv_vreinterpret_i16m4(__riscv_vand(within, 127, vl));
  return __riscv_vadd(low, __riscv_vnclip(__riscv_vwmul(rise, along, vl), 7, kHalfUp, vl), vl);
}

}  // namespace words

template <typename Out>
void VectorSoftmax(const VectorSoftmaxArgs& args) {
  using namespace words;
  const int length = args.input->dims[args.input->rank - 1], last = args.last;
  const int32_t* const table = args.weights;
  const int8_t* row = args.input->data<int8_t>();
  Out* output = args.output->mutable_data<Out>();
  for (int left = args.input->size(); left > 0; left -= length, row += length, output += length) {
    const int16_t peak = Peak(row, length);
    const auto weights = [&](int first, size_t vl) {
      const Halves gaps = __riscv_vrsub(AsHalves(Load(row + first, vl), vl), peak, vl);
      return Pick(table, __riscv_vmin(gaps, last, vl), vl);
    };
    uint64_t sum = 0;
    EachGroup(length, [&](int first, size_t vl) {
      sum += Total(__riscv_vssra(weights(first, vl), 12, kHalfUp, vl), vl);
    });
    const uint32_t total = sum < INT32_MAX ? sum : INT32_MAX;
    const int zeros = __builtin_clz(total), shift = 12 - zeros + 31 - 8 * sizeof(Out);
    const int32_t inverse = OneOverOnePlus((total << zeros) & INT32_MAX);
    const Factor share = shift < 32 ? Factor{inverse, -shift} : Factor{0, 0};
    EachGroup(length, [&](int first, size_t vl) {
      Put(output + first, __riscv_vadd(Scaled(weights(first, vl), share, vl), kLowest<Out>, vl),
          vl);
    });
  }
}

template <typename T>
void VectorTableSoftmax(const TableSoftmaxArgs& shared) {
  using namespace words;
  const TableSoftmaxArgs args = shared;
  const int length = args.input->dims[args.input->rank - 1];
  const T* row = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  for (int left = args.input->size(); left > 0; left -= length, row += length, output += length) {
    const int32_t peak = Peak(row, length);
    uint32_t total = 0;
    EachGroup(length, [&](int first, size_t vl) {
      const Words gaps = Scaled(LoadPlus(row + first, -peak, vl), args.factor, vl);
      const Halves weights = Interpolated(args.exp_table, __riscv_vadd(gaps, UINT16_MAX, vl), vl);
      Store(output + first, weights, vl);
      total += Total(__riscv_vsext_vf2(weights, vl), vl);
    });
    const int zeros = __builtin_clz(total);
    const int32_t mantissa = ((total << (zeros - 1)) + (1 << 13)) >> 14;
    const int16_t inverse = Interpolate(args.reciprocal_table, mantissa - (1 << 16));
    EachGroup(length, [&](int first, size_t vl) {
      const Words products = __riscv_vwmul(Load(output + first, vl), inverse, vl);
      Store(output + first, __riscv_vnclip(products, 31 - zeros, kHalfUp, vl), vl);
    });
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_SOFTMAX_H_
