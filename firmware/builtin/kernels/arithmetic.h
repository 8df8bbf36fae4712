// ADD, SUB and MUL, with broadcasting.
#ifndef KBENCH_BUILTIN_KERNELS_ARITHMETIC_H_
#define KBENCH_BUILTIN_KERNELS_ARITHMETIC_H_

#include "builtin/kernels/broadcast.h"
#include "builtin/kernels/signed_rounding.h"

namespace kbench {

struct ArithmeticArgs {
  Operands operands;
  Bounds bounds;
};

struct QuantizedSumArgs {
  Operands operands;
  Bounds bounds;
  OperandOffsets offsets;
  int headroom;  // bits by which each term is widened before it goes to the common scale
  Factor left_factor, right_factor, output_factor;
};

struct QuantizedMulArgs {
  Operands operands;
  Bounds bounds;
  OperandOffsets offsets;
  Factor factor;
};

// For float and int32_t. The latter is computed unsigned, so that overflow wraps.
template <typename T, typename Operation>
inline void CombineUnscaled(const ArithmeticArgs& args, Operation operation) {
  Combine<T>(args.operands, [bounds = args.bounds, operation](T a, T b) {
    if constexpr (T(0.5) != 0) {
      return Clamp(operation(a, b), bounds.real_min, bounds.real_max);
    } else {
      const uint32_t wrapped = operation(static_cast<uint32_t>(a), static_cast<uint32_t>(b));
      return Clamp(static_cast<int32_t>(wrapped), bounds.min, bounds.max);
    }
  });
}

template <typename T>
void Add(const ArithmeticArgs& args) {
  if constexpr (__is_same(T, int32_t)) {
    // Its bounds are the type's own, which only TFLM's broadcasting loops check.
    const auto sum = [](uint32_t a, uint32_t b) { return static_cast<int32_t>(a + b); };
    Combine<T>(args.operands, sum,
               [bounds = args.bounds, sum](T a, T b) { return Bounded(sum(a, b), bounds); });
  } else {
    CombineUnscaled<T>(args, [](auto a, auto b) { return a + b; });
  }
}

template <typename T>
void Sub(const ArithmeticArgs& args) {
  CombineUnscaled<T>(args, [](auto a, auto b) { return a - b; });
}

template <typename T>
void Mul(const ArithmeticArgs& args) {
  CombineUnscaled<T>(args, [](auto a, auto b) { return a * b; });
}

template <int kRightSign>
[[gnu::always_inline]] inline int32_t QuantizedSum(const QuantizedSumArgs& args, int32_t a,
                                                   int32_t b) {
  const int32_t left = Shrink((a + args.offsets.left) << args.headroom, args.left_factor);
  const int32_t right = Shrink((b + args.offsets.right) << args.headroom, args.right_factor);
  const int32_t sum = Shrink(left + kRightSign * right, args.output_factor);
  return Clamp(sum + args.offsets.output, args.bounds.min, args.bounds.max);
}

template <int kRightSign>
[[gnu::noinline]] int32_t QuantizedSumOutOfLine(const QuantizedSumArgs& args, int32_t a,
                                                int32_t b) {
  return QuantizedSum<kRightSign>(args, a, b);
}

// TFLM makes a call for each element when it broadcasts, and in an int8 ADD even when it does not.
inline int32_t AddElements(const QuantizedSumArgs& args, int8_t a, int8_t b) {
  return QuantizedSumOutOfLine<1>(args, a, b);
}

[[gnu::always_inline]] inline int32_t AddElements(const QuantizedSumArgs& args, int16_t a,
                                                  int16_t b) {
  return QuantizedSum<1>(args, a, b);
}

template <typename T>
void QuantizedAdd(const QuantizedSumArgs& args) {
  Combine<T>(
      args.operands, [&args](T a, T b) { return AddElements(args, a, b); },
      [&args](T a, T b) { return QuantizedSumOutOfLine<1>(args, a, b); });
}

template <typename T>
void QuantizedSub(const QuantizedSumArgs& args) {
  Combine<T>(
      args.operands, [&args](T a, T b) { return QuantizedSum<-1>(args, a, b); },
      [&args](T a, T b) { return QuantizedSumOutOfLine<-1>(args, a, b); });
}

template <typename T>
void QuantizedMul(const QuantizedMulArgs& args) {
  Combine<T>(args.operands, [&args](T a, T b) {
    const int32_t product = (a + args.offsets.left) * (b + args.offsets.right);
    const int32_t value = RescaleSigned(product, args.factor) + args.offsets.output;
    return Clamp(value, args.bounds.min, args.bounds.max);
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_ARITHMETIC_H_
