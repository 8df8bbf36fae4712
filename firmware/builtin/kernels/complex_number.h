// Complex numbers of floats, or of fractions in Q15 or Q31 whose sums wrap round.
#ifndef KBENCH_BUILTIN_KERNELS_COMPLEX_NUMBER_H_
#define KBENCH_BUILTIN_KERNELS_COMPLEX_NUMBER_H_

#include <stdint.h>

namespace kbench {
namespace fft {

// The arithmetic of one part. Integers round each result once, with halves going up.
template <typename T, typename Wide>
struct FractionMath {
  static constexpr int kBits = 8 * sizeof(T) - 1;
  static Wide Product(T a, T b) { return Wide{a} * b; }
  static T Rounded(Wide sum) { return static_cast<T>((sum + (1 << (kBits - 1))) >> kBits); }
  // As an int, which leaves a sum of two Q15 fractions whole until it is halved or stored.
  static int32_t Sum(T a, T b) { return static_cast<uint32_t>(a) + b; }
  static int32_t Difference(T a, T b) { return static_cast<uint32_t>(a) - b; }
  static T Negated(T a) { return Difference(0, a); }
  static T Half(int32_t a) { return a >> 1; }
  static T Shrunk(T a, int by) { return Rounded(Product(a, ((1u << kBits) - 1) / by)); }
};

template <typename T>
struct Math {
  static T Product(T a, T b) { return a * b; }
  static T Rounded(T sum) { return sum; }
  static T Sum(T a, T b) { return a + b; }
  static T Difference(T a, T b) { return a - b; }
  static T Negated(T a) { return -a; }
  static T Half(T a) { return a * 0.5f; }
  static T Shrunk(T a, int) { return a; }  // floats need no room to grow
};
template <>
struct Math<int16_t> : FractionMath<int16_t, int32_t> {};
template <>
struct Math<int32_t> : FractionMath<int32_t, int64_t> {};

template <typename T>
struct Complex {
  using M = Math<T>;
  T re, im;

  Complex operator+(const Complex& b) const { return {T(M::Sum(re, b.re)), T(M::Sum(im, b.im))}; }
  Complex operator-(const Complex& b) const {
    return {T(M::Difference(re, b.re)), T(M::Difference(im, b.im))};
  }
  Complex operator*(T b) const {
    return {M::Rounded(M::Product(re, b)), M::Rounded(M::Product(im, b))};
  }
  Complex operator*(const Complex& b) const {
    return {M::Rounded(M::Product(re, b.re) - M::Product(im, b.im)),
            M::Rounded(M::Product(re, b.im) + M::Product(im, b.re))};
  }
  // This plus, or minus, i times b.
  Complex PlusTurned(const Complex& b) const {
    return {T(M::Difference(re, b.im)), T(M::Sum(im, b.re))};
  }
  Complex MinusTurned(const Complex& b) const {
    return {T(M::Sum(re, b.im)), T(M::Difference(im, b.re))};
  }
  Complex Conjugate() const { return {re, M::Negated(im)}; }
  Complex Half() const { return {M::Half(re), M::Half(im)}; }
  // Small enough that `terms` such numbers can be added.
  Complex Shrunk(int terms) const { return {M::Shrunk(re, terms), M::Shrunk(im, terms)}; }
};

}  // namespace fft

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_COMPLEX_NUMBER_H_
