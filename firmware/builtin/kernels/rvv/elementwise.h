// ADD, SUB and MUL, with broadcasting. They take the reference kernels' arguments as they are.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_ELEMENTWISE_H_
#define KBENCH_BUILTIN_KERNELS_RVV_ELEMENTWISE_H_

#include "builtin/kernels/arithmetic.h"
#include "builtin/kernels/rvv/words.h"

namespace kbench {

namespace words {

// Calls row(left, right, output) for each run along the innermost axis.
template <typename T, typename Row>
[[gnu::always_inline]] inline void EachRow(const Operands& operands, Row row) {
  const T* left = operands.left->data<T>();
  const T* right = operands.right->data<T>();
  T* output = operands.output->mutable_data<T>();
  int turns[kMaxRank];
  for (int level = 1; level < operands.rank; ++level) turns[level] = 0;
  for (;; output += operands.axes[0].count) {
    row(left, right, output);
    for (int level = 1;; ++level) {
      if (level == operands.rank) return;
      const BroadcastAxis axis = operands.axes[level];
      const bool is_done = ++turns[level] == axis.count;
      const int steps = is_done ? 1 - axis.count : 1;
      left += steps * axis.left_stride, right += steps * axis.right_stride;
      if (!is_done) break;
      turns[level] = 0;
    }
  }
}

// The innermost stride is 1, or 0 for an input that is broadcast.
template <typename T>
inline Words Operand(const T* row, int stride, int first, int32_t offset, size_t vl) {
  return stride ? LoadPlus(row + first, offset, vl) : Splat(*row + offset, vl);
}

// To the common scale. The factor of the larger term is just a half, which a shift makes.
inline Words Term(Words values, int headroom, Factor factor, size_t vl) {
  if (factor.multiplier == 1 << 30 && !factor.shift) return __riscv_vsll(values, headroom - 1, vl);
  return Scaled(__riscv_vsll(values, headroom, vl), factor, vl);
}

template <typename T, bool kSubtracts>
inline void AddOrSubtract(const QuantizedSumArgs& args) {
  // Copied, so that a store to the output cannot alias them.
  const BroadcastAxis axis = args.operands.axes[0];
  const OperandOffsets offsets = args.offsets;
  const Factor to_left = args.left_factor, to_right = args.right_factor;
  const Factor to_output = args.output_factor;
  const int32_t headroom = args.headroom, min = args.bounds.min, max = args.bounds.max;
  EachRow<T>(args.operands, [&](const T* left, const T* right, T* output) {
    EachGroup(axis.count, [&](int first, size_t vl) {
      Words a = Operand(left, axis.left_stride, first, offsets.left, vl);
      Words b = Operand(right, axis.right_stride, first, offsets.right, vl);
      a = Term(a, headroom, to_left, vl);
      b = Term(b, headroom, to_right, vl);
      const Words sums = kSubtracts ? __riscv_vsub(a, b, vl) : __riscv_vadd(a, b, vl);
      const Words results = __riscv_vadd(Scaled(sums, to_output, vl), offsets.output, vl);
      Put(output + first, results, vl, min, max);
    });
  });
}

}  // namespace words

template <typename T>
void VectorAdd(const QuantizedSumArgs& args) {
  words::AddOrSubtract<T, false>(args);
}

template <typename T>
void VectorSub(const QuantizedSumArgs& args) {
  words::AddOrSubtract<T, true>(args);
}

template <typename T>
void VectorMul(const QuantizedMulArgs& args) {
  using namespace words;
  const BroadcastAxis axis = args.operands.axes[0];
  const OperandOffsets offsets = args.offsets;
  const Factor factor = args.factor;
  const int32_t min = args.bounds.min, max = args.bounds.max;
  EachRow<T>(args.operands, [&](const T* left, const T* right, T* output) {
    EachGroup(axis.count, [&](int first, size_t vl) {
      const Words a = Operand(left, axis.left_stride, first, offsets.left, vl);
      const Words b = Operand(right, axis.right_stride, first, offsets.right, vl);
      const Words scaled = Scaled(__riscv_vmul(a, b, vl), factor, vl);
      Put(output + first, __riscv_vadd(scaled, offsets.output, vl), vl, min, max);
    });
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_ELEMENTWISE_H_
