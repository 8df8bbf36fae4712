// The fixed-point arithmetic of the quantisation spec, which results must match bit for bit.
#ifndef KBENCH_BUILTIN_QUANTIZED_H_
#define KBENCH_BUILTIN_QUANTIZED_H_

#include <stdint.h>

namespace kbench {

// The real number multiplier * 2^(shift - 31).
struct Factor {
  int32_t multiplier;
  int32_t shift;
};

// A fused activation, as bounds on stored integers or on floats.
struct Bounds {
  int32_t min, max;
  float real_min, real_max;
};

template <typename T>
inline T Clamp(T value, T low, T high) {
  if (value < low) value = low;
  return high < value ? high : value;
}

inline int32_t Bounded(int32_t value, const Bounds& bounds) {
  return Clamp(value, bounds.min, bounds.max);
}

// GCC's int32_t is a long on RISC-V, which is no nearer to a short than a float is.
inline int32_t Bounded(int16_t value, const Bounds& bounds) {
  return Bounded(int32_t{value}, bounds);
}

inline float Bounded(float value, const Bounds& bounds) {
  return Clamp(value, bounds.real_min, bounds.real_max);
}

// a * b / 2^31, with halves rounded up. Only (-1) * (-1) overflows, and it saturates.
inline int32_t MultiplyQ31(int32_t a, int32_t b) {
  if (a == INT32_MIN && b == INT32_MIN) return INT32_MAX;
  return static_cast<int32_t>((static_cast<int64_t>(a) * b + (1 << 30)) >> 31);
}

// value / 2^bits, with halves rounded away from zero.
inline int32_t ShiftRightRounded(int32_t value, int bits) {
  const int32_t mask = static_cast<int32_t>((1u << bits) - 1);
  const int32_t half = (mask >> 1) + (value < 0);
  return (value >> bits) + ((value & mask) > half);
}

// value * factor for 32-bit accumulators. It rounds twice, as TFLM does by default.
inline int32_t Rescale(int32_t value, Factor factor) {
  const int left = factor.shift > 0 ? factor.shift : 0;
  const int right = factor.shift > 0 ? 0 : -factor.shift;
  return ShiftRightRounded(MultiplyQ31(value << left, factor.multiplier), right);
}

// value * factor for accumulators of up to 48 bits, where the multiplier keeps 16 bits.
inline int32_t Rescale(int64_t value, Factor factor) {
  const int32_t top = factor.multiplier < 0x7FFF0000 ? (factor.multiplier + 0x8000) >> 16 : 0x7FFF;
  const int bits = 15 - factor.shift;
  return static_cast<int32_t>((value * top + (int64_t{1} << (bits - 1))) >> bits);
}

// Rescale as a real call, which is how TFLM's kernels reach theirs.
template <typename Sum>
[[gnu::noinline]] int32_t RescaleOutOfLine(Sum value, Factor factor) {
  return Rescale(value, factor);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_QUANTIZED_H_
