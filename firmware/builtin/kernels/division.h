// DIV, FLOOR_DIV and FLOOR_MOD, with broadcasting.
#ifndef KBENCH_BUILTIN_KERNELS_DIVISION_H_
#define KBENCH_BUILTIN_KERNELS_DIVISION_H_

#include "builtin/kernels/arithmetic.h"
#include "builtin/kernels/exponential.h"

namespace kbench {

// RISC-V does not trap on an integer divisor of 0, so that gives -1, as it does in TFLM.
template <typename T>
inline T Quotient(T a, T b) {
#ifndef __riscv  // a host would trap on these
  if constexpr (__is_same(T, int32_t)) {
    if (b == 0) return -1;
    if (a == INT32_MIN && b == -1) return a;
  }
#endif
  return a / b;
}

template <typename T>
void Div(const ArithmeticArgs& args) {
  Combine<T>(args.operands,
             [bounds = args.bounds](T a, T b) { return Bounded(Quotient(a, b), bounds); });
}

// How far `value` can be shifted left and keep its sign.
inline int SpareBits(int32_t value) { return LeadingZeros(value < 0 ? ~value : value) - 1; }

// ShiftRightRounded for any count. Outside 0 to 31 it gives what Google's interpreter does,
// whose shifts ignore the count's high bits: a dividend of 0 can come out as one step.
inline int32_t ShiftRightWrapped(int32_t value, int bits) {
  if ((bits & 32) == 0) return ShiftRightRounded(value, bits & 31);
  return (value >> (bits & 31)) + (value >= 0);
}

// Multiplies by the divisor's reciprocal, with both operands normalised to 31 bits.
template <typename T>
void QuantizedDiv(const QuantizedMulArgs& args) {
  Combine<T>(args.operands, [&args](T a, T b) {
    const int32_t signed_divisor = b + args.offsets.right;
    const int32_t dividend = signed_divisor < 0 ? -(a + args.offsets.left) : a + args.offsets.left;
    const uint32_t divisor = __builtin_abs(signed_divisor);
    const int zeros = LeadingZeros(divisor), spare = SpareBits(dividend);
    const int32_t inverse = OneOverOnePlus((divisor << (zeros & 31)) ^ INT32_MIN);
    const int32_t quotient = MultiplySigned(dividend << spare, inverse);
    const int32_t value = ShiftRightWrapped(MultiplySigned(quotient, args.factor.multiplier),
                                            31 - zeros + spare - args.factor.shift);
    return Clamp(value + args.offsets.output, args.bounds.min, args.bounds.max);
  });
}

// In double precision, where a quotient just below a whole number does not round up to it.
template <typename T>
void FloorDiv(const BinaryArgs& args) {
  Combine<T>(args.operands, [](double a, double b) { return __builtin_floor(a / b); });
}

// The result has the divisor's sign.
template <typename T>
void FloorMod(const BinaryArgs& args) {
  Combine<T>(args.operands, [](T a, T b) {
    const T rest = __builtin_fmodf(a, b);
    return rest == 0 || (rest < 0) == (b < 0) ? rest : rest + b;
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_DIVISION_H_
