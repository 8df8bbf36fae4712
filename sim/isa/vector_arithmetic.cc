// Integer and fixed-point instructions that work element by element, by funct6.
#include "isa/execute.h"
#include "isa/vector_lanes.h"

namespace {

// U and S are the unsigned and signed types of SEW bits, and WideU and WideS of twice as many.
template <typename U, typename S, typename WideU, typename WideS>
struct Arithmetic {
  using Word = uint32_t;  // wraps
  using Exact = int64_t;  // holds any sum, and any product but that of two unsigned words
  static constexpr Word kBits = 8 * sizeof(U);

  static bool Integer(const VectorOp& op) {
    Lanes lanes(op);
    Hart& hart = op.hart;
    auto as_unsigned = [&](Word forms, auto f) { return lanes.Map<U, U, U>(forms, f); };
    auto as_signed = [&](Word forms, auto f) { return lanes.Map<S, S, S>(forms, f); };
    auto add_carry = [](Exact a, Exact b, bool carry) { return a + b + carry; };
    auto subtract_borrow = [](Exact a, Exact b, bool borrow) { return a - b - borrow; };
    auto merge = [](Word a, Word b, bool picks_b) { return picks_b ? b : a; };
    auto min = [](auto a, auto b, Word) { return a < b ? a : b; };
    auto max = [](auto a, auto b, Word) { return a > b ? a : b; };
    auto shift = [](auto a, Word b, Word) { return a >> b % (8 * sizeof(a)); };
    auto scale = [vxrm = hart.vxrm](auto a, Word b, Word) {
      return RoundedShift(a, b % (8 * sizeof(a)), vxrm);
    };
    auto add_saturating = [&]<typename T>(T a, Exact b, Word) { return Saturate<T>(a + b, hart); };
    auto subtract_saturating = [&]<typename T>(T a, Exact b, Word) {
      return Saturate<T>(a - b, hart);
    };
    auto multiply_fractions = [&](Exact a, Exact b, Word) {
      return Saturate<S>(RoundedShift(a * b, kBits - 1, hart.vxrm), hart);
    };
    auto clip = [&]<typename T>(auto a, Word b, T) { return Saturate<T>(scale(a, b, 0), hart); };
    switch (op.funct6) {
      case 0x00: return as_unsigned(kVXI, [](Word a, Word b, Word) { return a + b; });
      case 0x02: return as_unsigned(kVX, [](Word a, Word b, Word) { return a - b; });
      case 0x03: return as_unsigned(kX | kI, [](Word a, Word b, Word) { return b - a; });
      case 0x04: return as_unsigned(kVX, min);
      case 0x05: return as_signed(kVX, min);
      case 0x06: return as_unsigned(kVX, max);
      case 0x07: return as_signed(kVX, max);
      case 0x09: return as_unsigned(kVXI, [](Word a, Word b, Word) { return a & b; });
      case 0x0A: return as_unsigned(kVXI, [](Word a, Word b, Word) { return a | b; });
      case 0x0B: return as_unsigned(kVXI, [](Word a, Word b, Word) { return a ^ b; });
      case 0x10: return op.is_masked && lanes.MapWithCarry(kVXI, op.width, add_carry);
      case 0x11: return lanes.MapWithCarry(kVXI, kMaskWidth, add_carry);
      case 0x12: return op.is_masked && lanes.MapWithCarry(kVX, op.width, subtract_borrow);
      case 0x13: return lanes.MapWithCarry(kVX, kMaskWidth, subtract_borrow);
      case 0x17:
        if (op.is_masked) return lanes.MapWithCarry(kVXI, op.width, merge);
        return op.vs2 == 0 && as_unsigned(kVXI, [](Word, Word b, Word) { return b; });
      case 0x18: return lanes.Compare<U>(kVXI, [](U a, U b) { return a == b; });
      case 0x19: return lanes.Compare<U>(kVXI, [](U a, U b) { return a != b; });
      case 0x1A: return lanes.Compare<U>(kVX, [](U a, U b) { return a < b; });
      case 0x1B: return lanes.Compare<S>(kVX, [](S a, S b) { return a < b; });
      case 0x1C: return lanes.Compare<U>(kVXI, [](U a, U b) { return a <= b; });
      case 0x1D: return lanes.Compare<S>(kVXI, [](S a, S b) { return a <= b; });
      case 0x1E: return lanes.Compare<U>(kX | kI, [](U a, U b) { return a > b; });
      case 0x1F: return lanes.Compare<S>(kX | kI, [](S a, S b) { return a > b; });
      case 0x20: return as_unsigned(kVXI, add_saturating);
      case 0x21: return as_signed(kVXI, add_saturating);
      case 0x22: return as_unsigned(kVX, subtract_saturating);
      case 0x23: return as_signed(kVX, subtract_saturating);
      case 0x25: return as_unsigned(kVXI, [](Word a, Word b, Word) { return a << b % kBits; });
      case 0x27: return as_signed(kVX, multiply_fractions);
      case 0x28: return as_unsigned(kVXI, shift);
      case 0x29: return as_signed(kVXI, shift);
      case 0x2A: return as_unsigned(kVXI, scale);
      case 0x2B: return as_signed(kVXI, scale);
      case 0x2C: return lanes.Map<U, WideU, U>(kVXI, shift);
      case 0x2D: return lanes.Map<S, WideS, U>(kVXI, shift);
      case 0x2E: return lanes.Map<U, WideU, U>(kVXI, clip);
      case 0x2F: return lanes.Map<S, WideS, U>(kVXI, clip);
      default: return false;
    }
  }

  static bool Multiply(const VectorOp& op) {
    Lanes lanes(op);
    const Word vxrm = op.hart.vxrm;
    auto add = [](Word a, Word b, Word) { return a + b; };
    auto subtract = [](Word a, Word b, Word) { return a - b; };
    auto multiply = [](Word a, Word b, Word) { return a * b; };
    auto accumulate = [](Word a, Word b, Word d) { return d + a * b; };
    auto deduct = [](Word a, Word b, Word d) { return d - a * b; };
    auto high_half = [](uint64_t a, uint64_t b, Word) { return a * b >> kBits; };
    auto half_sum = [=](Exact a, Exact b, Word) { return RoundedShift(a + b, 1, vxrm); };
    auto half_difference = [=](Exact a, Exact b, Word) { return RoundedShift(a - b, 1, vxrm); };
    auto divide = [&](Word a, Word b, Word) {
      constexpr Op kKinds[] = {Op::kDivu, Op::kDiv, Op::kRemu, Op::kRem};
      const Word magnitude = op.funct6 & 1 && a >> 31 ? -a : a;
      Word& largest = op.hart.vector_effect.largest_dividend;
      if (magnitude > largest) largest = magnitude;
      Effect unused;
      return Divide(kKinds[op.funct6 & 3], a, b, unused);
    };
    switch (op.funct6) {
      case 0x08: return lanes.Map<U, U, U>(kVX, half_sum);
      case 0x09: return lanes.Map<S, S, S>(kVX, half_sum);
      case 0x0A: return lanes.Map<U, U, U>(kVX, half_difference);
      case 0x0B: return lanes.Map<S, S, S>(kVX, half_difference);
      case 0x20:
      case 0x22: return lanes.Map<U, U, U>(kVX, divide);
      case 0x21:
      case 0x23: return lanes.Map<S, S, S>(kVX, divide);
      case 0x24: return lanes.Map<U, U, U>(kVX, high_half);
      case 0x25: return lanes.Map<U, U, U>(kVX, multiply);
      case 0x26: return lanes.Map<S, S, U>(kVX, high_half);
      case 0x27: return lanes.Map<S, S, S>(kVX, high_half);
      case 0x29: return lanes.Map<U, U, U>(kVX, [](Word a, Word b, Word d) { return a + b * d; });
      case 0x2B: return lanes.Map<U, U, U>(kVX, [](Word a, Word b, Word d) { return a - b * d; });
      case 0x2D: return lanes.Map<U, U, U>(kVX, accumulate);
      case 0x2F: return lanes.Map<U, U, U>(kVX, deduct);
      case 0x30: return lanes.Map<WideU, U, U>(kVX, add);
      case 0x31: return lanes.Map<WideU, S, S>(kVX, add);
      case 0x32: return lanes.Map<WideU, U, U>(kVX, subtract);
      case 0x33: return lanes.Map<WideU, S, S>(kVX, subtract);
      case 0x34: return lanes.Map<WideU, WideU, U>(kVX, add);
      case 0x35: return lanes.Map<WideU, WideU, S>(kVX, add);
      case 0x36: return lanes.Map<WideU, WideU, U>(kVX, subtract);
      case 0x37: return lanes.Map<WideU, WideU, S>(kVX, subtract);
      case 0x38: return lanes.Map<WideU, U, U>(kVX, multiply);
      case 0x3A: return lanes.Map<WideU, S, U>(kVX, multiply);
      case 0x3B: return lanes.Map<WideU, S, S>(kVX, multiply);
      case 0x3C: return lanes.Map<WideU, U, U>(kVX, accumulate);
      case 0x3D: return lanes.Map<WideU, S, S>(kVX, accumulate);
      case 0x3E: return lanes.Map<WideU, S, U>(kX, accumulate);
      case 0x3F: return lanes.Map<WideU, U, S>(kVX, accumulate);
      default: return false;
    }
  }
};

using Bytes = Arithmetic<uint8_t, int8_t, uint16_t, int16_t>;
using Halves = Arithmetic<uint16_t, int16_t, uint32_t, int32_t>;
using Words = Arithmetic<uint32_t, int32_t, uint64_t, int64_t>;

// vzext and vsext, whose vs1 field holds the factor and the signedness.
bool Extend(const VectorOp& op) {
  const int narrower = 4 - static_cast<int>(op.vs1 / 2);
  const Group result = op.GroupAt(op.vd), source = op.GroupAt(op.vs2, -narrower);
  if (op.form != kMvv || narrower < 1 || source.width < 0) return false;
  if (!op.CanWrite(result) || !source.CanFeed(result)) return false;
  uint8_t *d = op.Register(op.vd), *a = op.Register(op.vs2);
  for (uint32_t i = 0; i < op.vl; ++i) {
    const uint32_t value =
        op.vs1 & 1 ? SignedElement(a, i, source.width) : UnsignedElement(a, i, source.width);
    if (op.IsActive(i)) SetTruncated(d, i, op.width, value);
  }
  return true;
}

}  // namespace

bool ComputeInteger(const VectorOp& op) {
  if (op.width == 0) return Bytes::Integer(op);
  return op.width == 1 ? Halves::Integer(op) : Words::Integer(op);
}

bool ComputeMultiply(const VectorOp& op) {
  if (op.funct6 == 0x12) return Extend(op);
  if (op.width == 0) return Bytes::Multiply(op);
  return op.width == 1 ? Halves::Multiply(op) : Words::Multiply(op);
}
