// ADD, SUB and MUL, with broadcasting.
#ifndef KBENCH_BUILTIN_KERNELS_ARITHMETIC_H_
#define KBENCH_BUILTIN_KERNELS_ARITHMETIC_H_

#include "builtin/quantized.h"
#include "builtin/tensor.h"

namespace kbench {

// One loop over the output. An input that is broadcast along it has a stride of 0.
struct BroadcastAxis {
  int count;
  int left_stride, right_stride;
};

struct Operands {
  const Tensor* left;
  const Tensor* right;
  const Tensor* output;
  int rank;                      // at least 1
  BroadcastAxis axes[kMaxRank];  // innermost first
};

struct OperandOffsets {
  int32_t left, right, output;
};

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

// Fills the output under axes[level] and returns where that part ends.
template <typename T, typename Function>
T* CombineAxis(const BroadcastAxis* axes, int level, const T* left, const T* right, T* output,
               Function function) {
  const auto [count, left_stride, right_stride] = axes[level];
  for (int i = 0; i < count; ++i, left += left_stride, right += right_stride) {
    if (level == 0) {
      *output++ = static_cast<T>(function(*left, *right));
    } else {
      output = CombineAxis(axes, level - 1, left, right, output, function);
    }
  }
  return output;
}

template <typename T, typename Function>
inline void Combine(const Operands& operands, Function function) {
  CombineAxis(operands.axes, operands.rank - 1, operands.left->data<T>(), operands.right->data<T>(),
              operands.output->mutable_data<T>(), function);
}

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
  CombineUnscaled<T>(args, [](auto a, auto b) { return a + b; });
}

template <typename T>
void Sub(const ArithmeticArgs& args) {
  CombineUnscaled<T>(args, [](auto a, auto b) { return a - b; });
}

template <typename T>
void Mul(const ArithmeticArgs& args) {
  CombineUnscaled<T>(args, [](auto a, auto b) { return a * b; });
}

template <typename T, int kRightSign>
inline void QuantizedSum(const QuantizedSumArgs& args) {
  Combine<T>(args.operands, [&args](T a, T b) {
    const int32_t left = Rescale((a + args.offsets.left) << args.headroom, args.left_factor);
    const int32_t right = Rescale((b + args.offsets.right) << args.headroom, args.right_factor);
    const int32_t sum = Rescale(left + kRightSign * right, args.output_factor);
    return Clamp(sum + args.offsets.output, args.bounds.min, args.bounds.max);
  });
}

template <typename T>
void QuantizedAdd(const QuantizedSumArgs& args) {
  QuantizedSum<T, 1>(args);
}

template <typename T>
void QuantizedSub(const QuantizedSumArgs& args) {
  QuantizedSum<T, -1>(args);
}

template <typename T>
void QuantizedMul(const QuantizedMulArgs& args) {
  Combine<T>(args.operands, [&args](T a, T b) {
    const int32_t product = (a + args.offsets.left) * (b + args.offsets.right);
    const int32_t value = RescaleOutOfLine(product, args.factor) + args.offsets.output;
    return Clamp(value, args.bounds.min, args.bounds.max);
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_ARITHMETIC_H_
