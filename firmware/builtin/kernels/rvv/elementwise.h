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

// An operand at the common scale. The larger one's factor is just a half, which needs no rounding.
inline bool IsHalf(Factor factor) { return factor.multiplier == 1 << 30 && !factor.shift; }

inline Words Term(const int16_t* row, int stride, int first, int32_t offset, Factor factor,
                  size_t vl) {
  constexpr int kHeadroom = 15;
  const Words values = Operand(row, stride, first, offset, vl);
  if (IsHalf(factor)) return __riscv_vmul(values, 1 << (kHeadroom - 1), vl);
  return Scaled(__riscv_vmul(values, 1 << kHeadroom, vl), factor, vl);
}

// The adders are the bottleneck, so this stays in 16 bits while it can, and shifts by multiplying.
inline Words Term(const int8_t* row, int stride, int first, int32_t offset, Factor factor,
                  size_t vl) {
  constexpr int kHeadroom = 20, kInHalves = 7, kRest = kHeadroom - kInHalves;
  const vint8m2_t stored = stride ? Load(row + first, vl) : __riscv_vmv_v_x_i8m2(*row, vl);
  const Halves raised = __riscv_vsll(__riscv_vwsub_vx(stored, -offset, vl), kInHalves, vl);
  if (IsHalf(factor)) return __riscv_vwmul(raised, 1 << (kRest - 1), vl);
  const Words values =
      __riscv_vsmul(__riscv_vwmul(raised, 1 << kRest, vl), factor.multiplier, kHalfUp, vl);
  if (!factor.shift) return values;
  const Words lowered =
      __riscv_vwadd_wv(values, __riscv_vsra(raised, 15, vl), vl);  // see ShiftAway
  return __riscv_vssra(lowered, -factor.shift, kHalfUp, vl);
}

template <typename T, bool kSubtracts>
inline void AddOrSubtract(const QuantizedSumArgs& args) {
  // Copied, so that a store to the output cannot alias them.
  const BroadcastAxis axis = args.operands.axes[0];
  const OperandOffsets offsets = args.offsets;
  const Factor to_left = args.left_factor, to_right = args.right_factor;
  const Factor to_output = args.output_factor;
  const int32_t min = args.bounds.min, max = args.bounds.max;
  EachRow<T>(args.operands, [&](const T* left, const T* right, T* output) {
    EachGroup(axis.count, [&](int first, size_t vl) {
      const Words a = Term(left, axis.left_stride, first, offsets.left, to_left, vl);
      const Words b = Term(right, axis.right_stride, first, offsets.right, to_right, vl);
      Words sums = kSubtracts ? __riscv_vsub(a, b, vl) : __riscv_vadd(a, b, vl);
      if (sizeof(T) == 2 && offsets.output) {
        sums = __riscv_vadd(Scaled(sums, to_output, vl), offsets.output, vl);
        return Put(output + first, sums, vl, min, max);
      }
      // Saturating before the zero point is added loses nothing here, so one step rounds and
      // narrows.
      sums = __riscv_vsmul(sums, to_output.multiplier, kHalfUp, vl);
      if (to_output.shift) sums = __riscv_vadd(sums, __riscv_vsra(sums, 31, vl), vl);
      Halves results = __riscv_vnclip(sums, -to_output.shift, kHalfUp, vl);
      if (sizeof(T) == 1) results = __riscv_vsadd(results, offsets.output, vl);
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
