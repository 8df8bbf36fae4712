// ELU and HARD_SWISH.
#ifndef KBENCH_BUILTIN_KERNELS_SMOOTH_RELU_H_
#define KBENCH_BUILTIN_KERNELS_SMOOTH_RELU_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/kernels/exp_minus_one.h"

namespace kbench {

struct TableEluArgs {
  const Tensor* input;
  const Tensor* output;
  const int8_t* table;  // by the input's bits
};

// Both factors have 16-bit multipliers, and take input steps in Q7.
struct QuantizedHardSwishArgs {
  const Tensor* input;
  const Tensor* output;
  int32_t input_offset, output_offset;
  Factor factor;       // to the output's units; at most 1
  Factor gate_factor;  // to x / 3 in Q15
};

template <typename T>
void Elu(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return x < 0 ? ExpMinusOne(x) : x; });
}

template <typename T>
void TableElu(const TableEluArgs& args) {
  Map<T>(args, [table = args.table](T x) { return table[static_cast<uint8_t>(x)]; });
}

template <typename T>
void HardSwish(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return x * Clamp<T>(x + 3, 0, 6) / 6; });
}

// a * b / 2^15 in 16 bits, rounded as MultiplySigned does.
inline int16_t MultiplyQ15(int16_t a, int16_t b) {
  const int32_t product = a * b;
  const bool negative = product < 0;
  const int32_t rounded = ((negative ? -product : product) + (1 << 14) - negative) >> 15;
  return Saturate<int16_t>(negative ? -rounded : rounded);
}

// x / 3 in Q15, limited to 1 either way. The last doubling follows the product, so that a value
// which saturated before it saturates again.
inline int16_t SwishGate(int16_t x, Factor factor) {
  if (factor.shift <= 0) return ShiftRightRounded(MultiplyQ15(x, factor.multiplier), -factor.shift);
  const int64_t raised = int64_t{x} << (factor.shift - 1);
  return Saturate<int16_t>(
      2 * MultiplyQ15(Clamp<int64_t>(raised, INT16_MIN, INT16_MAX), factor.multiplier));
}

template <typename T>
void QuantizedHardSwish(const QuantizedHardSwishArgs& args) {
  Map<T>(args, [&args](T stored) {
    const int16_t x = (stored + args.input_offset) << 7;
    const int32_t share = (SwishGate(x, args.gate_factor) + (1 << 15)) >> 1;
    const int32_t gated = share * MultiplyQ15(x, args.factor.multiplier) / (1 << 15);
    return Saturate<T>(ShiftRightRounded(gated, -args.factor.shift) + args.output_offset);
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SMOOTH_RELU_H_
