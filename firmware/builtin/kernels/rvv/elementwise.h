// ADD and LEAKY_RELU. They take the reference kernels' arguments as they are.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_ELEMENTWISE_H_
#define KBENCH_BUILTIN_KERNELS_RVV_ELEMENTWISE_H_

#include "builtin/kernels/arithmetic.h"
#include "builtin/kernels/relu.h"
#include "builtin/kernels/rvv/lanes.h"

namespace kbench {

// Fills the output under axes[level] and returns where that part ends.
template <typename T>
T* AddAxis(const QuantizedSumArgs& shared, int level, const T* left, const T* right, T* output) {
  auto [count, left_stride, right_stride] = shared.operands.axes[level];
  if (level > 0) {
    for (; count > 0; --count, left += left_stride, right += right_stride) {
      output = AddAxis(shared, level - 1, left, right, output);
    }
    return output;
  }
  // Copied, so that a store to the output cannot alias them.
  const OperandOffsets offsets = shared.offsets;
  const Factor left_factor = shared.left_factor, right_factor = shared.right_factor;
  const Factor output_factor = shared.output_factor;
  const int32_t headroom = shared.headroom, min = shared.bounds.min, max = shared.bounds.max;
  for (size_t vl; count > 0; count -= vl, output += vl) {
    vl = Lanes(count);
    // The innermost stride is 1, or 0 for an input that is broadcast.
    const auto term = [&](const T*& from, int stride, int32_t offset, Factor factor) {
      const vint32m4_t values = stride ? LoadWide(from, vl) : __riscv_vmv_v_x_i32m4(*from, vl);
      from += stride * vl;
      return Rescale(__riscv_vsll(__riscv_vadd(values, offset, vl), headroom, vl), factor, vl);
    };
    const vint32m4_t first = term(left, left_stride, offsets.left, left_factor);
    const vint32m4_t second = term(right, right_stride, offsets.right, right_factor);
    StoreNarrow(output, Rescale(__riscv_vadd(first, second, vl), output_factor, vl), offsets.output,
                min, max, vl);
  }
  return output;
}

template <typename T>
void VectorAdd(const QuantizedSumArgs& args) {
  const Operands& operands = args.operands;
  AddAxis(args, operands.rank - 1, operands.left->data<T>(), operands.right->data<T>(),
          operands.output->mutable_data<T>());
}

template <typename T>
void VectorLeakyRelu(const QuantizedLeakyReluArgs& shared) {
  const QuantizedLeakyReluArgs args = shared;
  constexpr int32_t kMax = (1 << (8 * sizeof(T) - 1)) - 1;
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  size_t vl;
  for (int count = args.output->size(); count > 0; count -= vl, input += vl, output += vl) {
    vl = Lanes(count);
    const vint32m4_t values = __riscv_vadd(LoadWide(input, vl), args.input_offset, vl);
    // One of the two is zero, and stays so.
    const vint32m4_t above = Rescale(__riscv_vmax(values, 0, vl), args.factor, vl);
    const vint32m4_t below = Rescale(__riscv_vmin(values, 0, vl), args.leak_factor, vl);
    StoreNarrow(output, __riscv_vmacc(above, args.leak_sign, below, vl), args.output_offset,
                -kMax - 1, kMax, vl);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_ELEMENTWISE_H_
