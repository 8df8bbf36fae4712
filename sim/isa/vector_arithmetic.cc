// Integer and fixed-point arithmetic and reductions, by funct6.
#include "isa/execute.h"
#include "isa/vector_lanes.h"

namespace {

using Word = uint32_t;  // wraps

template <typename T>
constexpr bool kIsSigned = static_cast<T>(-1) < 0;
template <typename T>
constexpr T kMost = static_cast<T>(~uint64_t{0} >> (64 - 8 * sizeof(T) + kIsSigned<T>));
template <typename T>
constexpr T kLeast = static_cast<T>(~kMost<T>);

// The State of the integer operations. It has no branches, so that they can be vectorised.
class FixedPoint {
 public:
  explicit FixedPoint(const Hart& hart) : vxrm_(hart.vxrm) {}
  bool NeedsCare() const { return false; }
  void Commit(Hart& hart) const {
    if (saturated_) hart.vxsat = 1;
  }

  // `value` shifted right by fewer than 32 bits, and rounded as vxrm says.
  template <typename T>
  T Shift(T value, Word bits) const {
    const Word mask = (Word{1} << bits) - 1, half = (mask + 1) >> 1;
    const Word if_odd = vxrm_ <= kNearestEven ? half : 0;
    const Word if_even = (vxrm_ == kNearestUp ? half : 0) |
                         (vxrm_ == kNearestEven ? mask >> 1 : 0) | (vxrm_ == kToOdd ? mask : 0);
    const T kept = value >> bits;
    return kept + static_cast<T>(
                      ((static_cast<Word>(value) & mask) + (kept & 1 ? if_odd : if_even)) >> bits);
  }

  template <typename T, typename Wide>
  T Clip(Wide value) {
    const Wide raised = value < kLeast<T> ? kLeast<T> : value;
    const Wide clipped = raised > kMost<T> ? kMost<T> : raised;
    saturated_ |= clipped != value;
    return static_cast<T>(clipped);
  }

  template <typename T>
  T Add(T a, T b) {
    const T sum = static_cast<T>(static_cast<Word>(a) + b);
    return Limit(sum, (sum < a) != (b < 0), b < 0 ? kLeast<T> : kMost<T>);
  }

  template <typename T>
  T Subtract(T a, T b) {
    const T difference = static_cast<T>(static_cast<Word>(a) - b);
    return Limit(difference, (difference > a) != (b < 0), b < 0 ? kMost<T> : kLeast<T>);
  }

 private:
  enum Rounding : Word { kNearestUp, kNearestEven, kDown, kToOdd };

  template <typename T>
  T Limit(T wrapped, bool has_wrapped, T limit) {
    saturated_ |= has_wrapped;
    return has_wrapped ? limit : wrapped;
  }

  Word vxrm_, saturated_ = 0;
};

using IntegerLanes = Lanes<FixedPoint>;

constexpr auto kAdd = [](Word a, Word b, Word) { return a + b; };
constexpr auto kSubtract = [](Word a, Word b, Word) { return a - b; };
constexpr auto kAnd = [](Word a, Word b, Word) { return a & b; };
constexpr auto kOr = [](Word a, Word b, Word) { return a | b; };
constexpr auto kXor = [](Word a, Word b, Word) { return a ^ b; };
constexpr auto kMin = [](auto a, auto b, Word) { return a < b ? a : b; };
constexpr auto kMax = [](auto a, auto b, Word) { return a > b ? a : b; };

template <Op kKind>
constexpr auto kDivide = []<typename T>(FixedPoint&, T a, Word b, Word) {
  Effect unused;
  return Divide(kKind, a, b, unused);
};

// U and S are the unsigned and signed types of SEW bits, and WideU and WideS of twice as many.
template <typename U, typename S, typename WideU, typename WideS>
struct Arithmetic {
  static constexpr Word kBits = 8 * sizeof(U);

  static Handler Integer(const VectorOp& op) {
    const IntegerLanes lanes = {op};
    auto add_carry = [](int64_t a, int64_t b, bool carry) { return a + b + carry; };
    auto subtract_borrow = [](int64_t a, int64_t b, bool borrow) { return a - b - borrow; };
    auto merge = [](Word a, Word b, bool picks_b) { return picks_b ? b : a; };
    auto shift = [](auto a, Word b, Word) { return a >> b % (8 * sizeof(a)); };
    auto scale = [](FixedPoint& fixed, auto a, Word b, Word) {
      return fixed.Shift(a, b % (8 * sizeof(a)));
    };
    auto add_saturating = [](FixedPoint& fixed, auto a, auto b, Word) { return fixed.Add(a, b); };
    auto subtract_saturating = [](FixedPoint& fixed, auto a, auto b, Word) {
      return fixed.Subtract(a, b);
    };
    auto multiply_fractions = [](FixedPoint& fixed, WideS a, WideS b, Word) {
      return fixed.Clip<S>(fixed.Shift(a * b, kBits - 1));
    };
    auto clip = []<typename T>(FixedPoint& fixed, auto a, Word b, T) {
      return fixed.Clip<T>(fixed.Shift(a, b % (8 * sizeof(a))));
    };
    switch (op.funct6) {
      case 0x00: return lanes.Map<kVXI, U>(kAdd);
      case 0x02: return lanes.Map<kVX, U>(kSubtract);
      case 0x03: return lanes.Map<kX | kI, U>([](Word a, Word b, Word) { return b - a; });
      case 0x04: return lanes.Map<kVX, U>(kMin);
      case 0x05: return lanes.Map<kVX, S>(kMin);
      case 0x06: return lanes.Map<kVX, U>(kMax);
      case 0x07: return lanes.Map<kVX, S>(kMax);
      case 0x09: return lanes.Map<kVXI, U>(kAnd);
      case 0x0A: return lanes.Map<kVXI, U>(kOr);
      case 0x0B: return lanes.Map<kVXI, U>(kXor);
      case 0x10: return lanes.MapWithCarry<kVXI, U, false>(add_carry);
      case 0x11: return lanes.MapWithCarry<kVXI, U, true>(add_carry);
      case 0x12: return lanes.MapWithCarry<kVX, U, false>(subtract_borrow);
      case 0x13: return lanes.MapWithCarry<kVX, U, true>(subtract_borrow);
      case 0x17:
        if (op.is_masked) return lanes.MapWithCarry<kVXI, U, false>(merge);
        return op.vs2 ? nullptr : lanes.Map<kVXI, U>([](Word, Word b, Word) { return b; });
      case 0x18: return lanes.Compare<kVXI, U>([](U a, U b) { return a == b; });
      case 0x19: return lanes.Compare<kVXI, U>([](U a, U b) { return a != b; });
      case 0x1A: return lanes.Compare<kVX, U>([](U a, U b) { return a < b; });
      case 0x1B: return lanes.Compare<kVX, S>([](S a, S b) { return a < b; });
      case 0x1C: return lanes.Compare<kVXI, U>([](U a, U b) { return a <= b; });
      case 0x1D: return lanes.Compare<kVXI, S>([](S a, S b) { return a <= b; });
      case 0x1E: return lanes.Compare<kX | kI, U>([](U a, U b) { return a > b; });
      case 0x1F: return lanes.Compare<kX | kI, S>([](S a, S b) { return a > b; });
      case 0x20: return lanes.Map<kVXI, U>(add_saturating);
      case 0x21: return lanes.Map<kVXI, S>(add_saturating);
      case 0x22: return lanes.Map<kVX, U>(subtract_saturating);
      case 0x23: return lanes.Map<kVX, S>(subtract_saturating);
      case 0x25: return lanes.Map<kVXI, U>([](Word a, Word b, Word) { return a << b % kBits; });
      case 0x27: return lanes.Map<kVX, S>(multiply_fractions);
      case 0x28: return lanes.Map<kVXI, U>(shift);
      case 0x29: return lanes.Map<kVXI, S>(shift);
      case 0x2A: return lanes.Map<kVXI, U>(scale);
      case 0x2B: return lanes.Map<kVXI, S>(scale);
      case 0x2C: return lanes.Map<kVXI, U, WideU, U>(shift);
      case 0x2D: return lanes.Map<kVXI, S, WideS, U>(shift);
      case 0x2E: return lanes.Map<kVXI, U, WideU, U>(clip);
      case 0x2F: return lanes.Map<kVXI, S, WideS, U>(clip);
      case 0x30: return lanes.Reduce<WideU, U>(kAdd);
      case 0x31: return lanes.Reduce<WideU, S>(kAdd);
      default: return nullptr;
    }
  }

  // vzext and vsext, whose vs1 field holds the factor and the signedness.
  static Handler Extend(const VectorOp& op) {
    const IntegerLanes lanes = {op};
    const int source_width = op.width - 4 + static_cast<int>(op.vs1 / 2);
    auto copy = [](Word a, Word, Word) { return a; };
    if constexpr (sizeof(U) > 1) {
      if (source_width == 0)
        return op.vs1 & 1 ? lanes.Map<kUnary, U, int8_t>(copy)
                          : lanes.Map<kUnary, U, uint8_t>(copy);
    }
    if constexpr (sizeof(U) > 2) {
      if (source_width == 1)
        return op.vs1 & 1 ? lanes.Map<kUnary, U, int16_t>(copy)
                          : lanes.Map<kUnary, U, uint16_t>(copy);
    }
    return nullptr;
  }

  static Handler Multiply(const VectorOp& op) {
    const IntegerLanes lanes = {op};
    auto multiply = [](Word a, Word b, Word) { return a * b; };
    auto accumulate = [](Word a, Word b, Word d) { return d + a * b; };
    auto deduct = [](Word a, Word b, Word d) { return d - a * b; };
    auto high_half = [](uint64_t a, uint64_t b, Word) { return a * b >> kBits; };
    auto half_sum = [](FixedPoint& fixed, WideS a, WideS b, Word) { return fixed.Shift(a + b, 1); };
    auto half_difference = [](FixedPoint& fixed, WideS a, WideS b, Word) {
      return fixed.Shift(a - b, 1);
    };
    switch (op.funct6) {
      case 0x00: return lanes.Reduce<U>(kAdd);
      case 0x01: return lanes.Reduce<U>(kAnd);
      case 0x02: return lanes.Reduce<U>(kOr);
      case 0x03: return lanes.Reduce<U>(kXor);
      case 0x04: return lanes.Reduce<U>(kMin);
      case 0x05: return lanes.Reduce<S>(kMin);
      case 0x06: return lanes.Reduce<U>(kMax);
      case 0x07: return lanes.Reduce<S>(kMax);
      case 0x08: return lanes.Map<kVX, U>(half_sum);
      case 0x09: return lanes.Map<kVX, S>(half_sum);
      case 0x0A: return lanes.Map<kVX, U>(half_difference);
      case 0x0B: return lanes.Map<kVX, S>(half_difference);
      case 0x12: return Extend(op);
      case 0x20: return lanes.MapSingly<kVX, U>(kDivide<Op::kDivu>);
      case 0x21: return lanes.MapSingly<kVX, S>(kDivide<Op::kDiv>);
      case 0x22: return lanes.MapSingly<kVX, U>(kDivide<Op::kRemu>);
      case 0x23: return lanes.MapSingly<kVX, S>(kDivide<Op::kRem>);
      case 0x24: return lanes.Map<kVX, U>(high_half);
      case 0x25: return lanes.Map<kVX, U>(multiply);
      case 0x26: return lanes.Map<kVX, S, S, U>(high_half);
      case 0x27: return lanes.Map<kVX, S>(high_half);
      case 0x29: return lanes.Map<kVX, U>([](Word a, Word b, Word d) { return a + b * d; });
      case 0x2B: return lanes.Map<kVX, U>([](Word a, Word b, Word d) { return a - b * d; });
      case 0x2D: return lanes.Map<kVX, U>(accumulate);
      case 0x2F: return lanes.Map<kVX, U>(deduct);
      case 0x30: return lanes.Map<kVX, WideU, U, U>(kAdd);
      case 0x31: return lanes.Map<kVX, WideU, S, S>(kAdd);
      case 0x32: return lanes.Map<kVX, WideU, U, U>(kSubtract);
      case 0x33: return lanes.Map<kVX, WideU, S, S>(kSubtract);
      case 0x34: return lanes.Map<kVX, WideU, WideU, U>(kAdd);
      case 0x35: return lanes.Map<kVX, WideU, WideU, S>(kAdd);
      case 0x36: return lanes.Map<kVX, WideU, WideU, U>(kSubtract);
      case 0x37: return lanes.Map<kVX, WideU, WideU, S>(kSubtract);
      case 0x38: return lanes.Map<kVX, WideU, U, U>(multiply);
      case 0x3A: return lanes.Map<kVX, WideU, S, U>(multiply);
      case 0x3B: return lanes.Map<kVX, WideU, S, S>(multiply);
      case 0x3C: return lanes.Map<kVX, WideU, U, U>(accumulate);
      case 0x3D: return lanes.Map<kVX, WideU, S, S>(accumulate);
      case 0x3E: return lanes.Map<kX, WideU, S, U>(accumulate);
      case 0x3F: return lanes.Map<kVX, WideU, U, S>(accumulate);
      default: return nullptr;
    }
  }
};

using Bytes = Arithmetic<uint8_t, int8_t, uint16_t, int16_t>;
using Halves = Arithmetic<uint16_t, int16_t, uint32_t, int32_t>;
using Words = Arithmetic<uint32_t, int32_t, uint64_t, int64_t>;

}  // namespace

Handler BindInteger(const VectorOp& op) {
  if (op.width == 0) return Bytes::Integer(op);
  return op.width == 1 ? Halves::Integer(op) : Words::Integer(op);
}

Handler BindMultiply(const VectorOp& op) {
  if (op.width == 0) return Bytes::Multiply(op);
  return op.width == 1 ? Halves::Multiply(op) : Words::Multiply(op);
}
