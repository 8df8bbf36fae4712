// Arithmetic on one float, in the F extension's instructions. A formula that is written in these
// terms also runs on the vector lanes of builtin/kernels/rvv/float_lanes.h.
#ifndef KBENCH_MATHS_ONE_FLOAT_H_
#define KBENCH_MATHS_ONE_FLOAT_H_

#include <stdint.h>

namespace kbench {

// A float below 2^22 that is added to this rounds to a whole number, which the low bits then hold.
constexpr float kRounder = 0x1.8p23f;

inline int32_t BitsOf(float value) { return __builtin_bit_cast(int32_t, value); }
inline float FloatOf(int32_t bits) { return __builtin_bit_cast(float, bits); }

// a * b + c, rounded once. Some flags would turn the compiler's builtin into a call of fmaf.
inline float Fused(float a, float b, float c) {
  float result;
  asm("fmadd.s %0, %1, %2, %3" : "=f"(result) : "f"(a), "f"(b), "f"(c));
  return result;
}

inline bool IsNanOrMinusZero(float x) {
  int kind;
  asm("fclass.s %0, %1" : "=r"(kind) : "f"(x));
  return kind & 0x308;
}

struct OneFloat {
  using Floats = float;

  static float All(float value) { return value; }
  static float Add(float a, float b) { return a + b; }
  static float Sub(float a, float b) { return a - b; }
  static float Mul(float a, float b) { return a * b; }
  static float Div(float a, float b) { return a / b; }
  static float MulAdd(float a, float b, float c) { return Fused(a, b, c); }
  static float Min(float a, float b) {
    asm("fmin.s %0, %1, %2" : "=f"(a) : "f"(a), "f"(b));
    return a;
  }
  static float Max(float a, float b) {
    asm("fmax.s %0, %1, %2" : "=f"(a) : "f"(a), "f"(b));
    return a;
  }
  static float Abs(float a) { return __builtin_fabsf(a); }
  static float WithSign(float a, float of) { return __builtin_copysignf(a, of); }
  static bool Below(float a, float b) { return a < b; }
  static bool Above(float a, float b) { return a > b; }
  static float Pick(bool choice, float yes, float no) { return choice ? yes : no; }

  // For bounds on either side of 0. Unlike Min and Max alone, it keeps a NaN and the sign of zero.
  template <bool kMayBeMinusZero = true>
  static float Limited(float x, float low, float high) {
    const bool is_kept = kMayBeMinusZero ? IsNanOrMinusZero(x) : x != x;
    float limited = Min(Max(x, low), high);
    // As a selection this would be a taken branch for every other float.
    if (is_kept) [[unlikely]] {
      asm volatile("fmv.s %0, %1" : "=f"(limited) : "f"(x));
    }
    return limited;
  }

  // 2^n, from n + kRounder.
  static float PowerOfTwo(float rounded) { return FloatOf((BitsOf(rounded) + 127) << 23); }
};

}  // namespace kbench

#endif  // KBENCH_MATHS_ONE_FLOAT_H_
