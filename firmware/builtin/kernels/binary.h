// MAXIMUM, MINIMUM, LOGICAL_AND, LOGICAL_OR and SQUARED_DIFFERENCE, with broadcasting.
#ifndef KBENCH_BUILTIN_KERNELS_BINARY_H_
#define KBENCH_BUILTIN_KERNELS_BINARY_H_

#include "builtin/kernels/arithmetic.h"

namespace kbench {

// TFLM's broadcasting loops reach these functions through a pointer, for each element.
template <typename T, typename Function>
inline void CombinePlain(const Operands& operands, Function function) {
  Combine<T>(operands, function, static_cast<T (*)(T, T)>(function));
}

// Its logical operators do so with or without broadcasting.
[[gnu::noinline]] inline void CombineTruths(const Operands& operands,
                                            bool (*function)(bool, bool)) {
  Combine<bool>(operands, function);
}

template <typename T>
void Maximum(const BinaryArgs& args) {
  CombinePlain<T>(args.operands, [](T a, T b) { return a > b ? a : b; });
}

template <typename T>
void Minimum(const BinaryArgs& args) {
  CombinePlain<T>(args.operands, [](T a, T b) { return a < b ? a : b; });
}

template <typename T>
void LogicalAnd(const BinaryArgs& args) {
  CombineTruths(args.operands, [](T a, T b) { return a && b; });
}

template <typename T>
void LogicalOr(const BinaryArgs& args) {
  CombineTruths(args.operands, [](T a, T b) { return a || b; });
}

inline float SquaredGap(float a, float b) { return (a - b) * (a - b); }

// Unsigned, so that overflow wraps.
inline int32_t SquaredGap(int32_t a, int32_t b) {
  const uint32_t gap = static_cast<uint32_t>(a) - static_cast<uint32_t>(b);
  return static_cast<int32_t>(gap * gap);
}

template <typename T>
void SquaredDifference(const BinaryArgs& args) {
  CombinePlain<T>(args.operands, [](T a, T b) { return SquaredGap(a, b); });
}

[[gnu::noinline]] inline int32_t SquaredGap(const QuantizedSumArgs& args, int32_t a, int32_t b) {
  const int32_t left = Shrink((a + args.offsets.left) << args.headroom, args.left_factor);
  const int32_t right = Shrink((b + args.offsets.right) << args.headroom, args.right_factor);
  const int32_t square = RescaleSigned(SquaredGap(left, right), args.output_factor);
  return Clamp(square + args.offsets.output, args.bounds.min, args.bounds.max);
}

template <typename T>
void QuantizedSquaredDifference(const QuantizedSumArgs& args) {
  Combine<T>(args.operands, [&args](T a, T b) { return SquaredGap(args, a, b); });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_BINARY_H_
