// Functions of one plain number, and the quantised ABS and RSQRT.
#ifndef KBENCH_BUILTIN_KERNELS_UNARY_H_
#define KBENCH_BUILTIN_KERNELS_UNARY_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/kernels/roots.h"

namespace kbench {

template <typename T>
void Ceil(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return __builtin_ceilf(x); });
}

template <typename T>
void Cos(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return __builtin_cosf(x); });
}

template <typename T>
void Exp(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return __builtin_expf(x); });
}

template <typename T>
void Floor(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return __builtin_floorf(x); });
}

template <typename T>
void Log(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return __builtin_logf(x); });
}

template <typename T>
void LogicalNot(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return !x; });
}

template <typename T>
void Neg(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return -x; });
}

template <typename T>
void Rsqrt(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return 1 / __builtin_sqrtf(x); });
}

template <typename T>
void Sin(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return __builtin_sinf(x); });
}

template <typename T>
void Sqrt(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return __builtin_sqrtf(x); });
}

template <typename T>
void Square(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return x * x; });
}

inline float Magnitude(float x) { return __builtin_fabsf(x); }

inline int32_t Magnitude(int32_t x) { return x < 0 ? -x : x; }

inline int32_t Magnitude(int16_t x) { return Magnitude(int32_t{x}); }

template <typename T>
void Abs(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return Magnitude(x); });
}

// Halves go to the even neighbour.
template <typename T>
void Round(const UnaryArgs& args) {
  Map<T>(args, [](T x) {
    const T below = __builtin_floorf(x), excess = x - below;
    if (excess < T(0.5)) return below;
    return excess == T(0.5) && (static_cast<int32_t>(below) & 1) == 0 ? below : below + 1;
  });
}

struct QuantizedUnaryArgs {
  const Tensor* input;
  const Tensor* output;
  int32_t input_offset, output_offset;
  Factor factor;
  bool rescales;  // false if the factor is 1
};

template <typename T>
void QuantizedAbs(const QuantizedUnaryArgs& args) {
  Map<T>(args, [&args](T stored) {
    const int32_t x = Magnitude(stored + args.input_offset);
    return Saturate<T>((args.rescales ? RescaleSigned(x, args.factor) : x) + args.output_offset);
  });
}

// `factor` takes 1 / sqrt(steps) in Q20 to the output's units. TFLM stops at an input below zero.
template <typename T>
void QuantizedRsqrt(const QuantizedUnaryArgs& args) {
  Map<T>(args, [&args](T stored) -> T {
    const int32_t x = stored + args.input_offset;
    if (x <= 0) return kHighest<T>;
    const int32_t root = RescaleSigned(int32_t{1}, InverseRoot(x, 20));
    return Saturate<T>(RescaleSigned(root, args.factor) + args.output_offset);
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_UNARY_H_
