// Zve32f, by funct6. Floats have 32 bits, so only conversions from or to halfwords widen or narrow.
#include "isa/float_math.h"
#include "isa/vector_lanes.h"

namespace {

using namespace binary32;
using Word = uint32_t;

// The specification's tables for the two estimates hold the result for the middle of each interval
// of inputs, rounded to seven bits of fraction. This gives that middle.
double Middle(Word a, int fraction_bits) {
  const uint64_t half = uint64_t{1} << (51 - fraction_bits);
  return __builtin_bit_cast(double, (BitsOf(Widen(a)) & -half) | half);
}

double ToSevenBits(double value) {
  constexpr uint64_t kHalf = uint64_t{1} << (51 - 7);
  return __builtin_bit_cast(double, (BitsOf(value) + kHalf) & -(2 * kHalf));
}

constexpr Word kOne = 0x3F800000;

bool IsFiniteNonZero(Word a) { return (a & ~kSign) - 1 < kInfinity - 1; }

Word EstimateReciprocal(const FloatMath& math, Word a) {
  return IsFiniteNonZero(a) ? math.Round(ToSevenBits(1 / Middle(a, 7))) : math.Divide(kOne, a);
}

Word EstimateReciprocalRoot(const FloatMath& math, Word a) {
  if (!IsFiniteNonZero(a) || a & kSign) return math.Divide(kOne, math.Root(a));
  return math.Round(ToSevenBits(1 / sqrt(Middle(a, 6))));
}

// The State of the float operations.
template <bool kIsQuick>
class Unit {
 public:
  explicit Unit(const Hart& hart) : rounding_(hart.frm) {}
  bool NeedsCare() const { return flags_ & BasicMath<kIsQuick>::kUnsure; }
  void Commit(Hart& hart) const { hart.fflags |= flags_; }

  BasicMath<kIsQuick> math() { return {flags_, rounding_}; }
  FloatMath truncating() { return {flags_, kTowardZero}; }

 private:
  Word rounding_, flags_ = 0;
};

using FloatLanes = Lanes<Unit<false>, Unit<true>>;

constexpr auto kAdd = [](auto& unit, Word a, Word b, Word) { return unit.math().Add(a, b); };
constexpr auto kMin = [](auto& unit, Word a, Word b, Word) {
  return unit.math().Extreme(a, b, false);
};
constexpr auto kMax = [](auto& unit, Word a, Word b, Word) {
  return unit.math().Extreme(a, b, true);
};

template <typename T, bool kIsUnsigned, bool kTruncates>
Handler ToInteger(const FloatLanes& lanes) {
  return lanes.MapSingly<kUnary, T, Word>([](auto& unit, Word a, Word, Word) {
    return (kTruncates ? unit.truncating() : unit.math()).ToInteger(a, kIsUnsigned, 8 * sizeof(T));
  });
}

Handler Convert(const FloatLanes& lanes) {
  auto to_float = [](auto& unit, auto a, Word, Word) { return unit.math().Round(a); };
  if (lanes.op.width != (lanes.op.vs1 < 8 ? 2 : 1)) return nullptr;
  switch (lanes.op.vs1) {
    case 0x00: return ToInteger<Word, true, false>(lanes);
    case 0x01: return ToInteger<Word, false, false>(lanes);
    case 0x02: return lanes.Map<kUnary, Word, Word>(to_float);
    case 0x03: return lanes.Map<kUnary, Word, int32_t>(to_float);
    case 0x06: return ToInteger<Word, true, true>(lanes);
    case 0x07: return ToInteger<Word, false, true>(lanes);
    case 0x0A: return lanes.Map<kUnary, Word, uint16_t>(to_float);
    case 0x0B: return lanes.Map<kUnary, Word, int16_t>(to_float);
    case 0x10: return ToInteger<uint16_t, true, false>(lanes);
    case 0x11: return ToInteger<uint16_t, false, false>(lanes);
    case 0x16: return ToInteger<uint16_t, true, true>(lanes);
    case 0x17: return ToInteger<uint16_t, false, true>(lanes);
    default: return nullptr;
  }
}

Handler Unary(const FloatLanes& lanes) {
  auto map = [&](auto f) { return lanes.MapSingly<kUnary, Word>(f); };
  switch (lanes.op.vs1) {
    case 0x00: return map([](auto& unit, Word a, Word, Word) { return unit.math().Root(a); });
    case 0x04:
      return map(
          [](auto& unit, Word a, Word, Word) { return EstimateReciprocalRoot(unit.math(), a); });
    case 0x05:
      return map([](auto& unit, Word a, Word, Word) { return EstimateReciprocal(unit.math(), a); });
    case 0x10: return map([](Word a, Word, Word) { return Classify(a); });
    default: return nullptr;
  }
}

// The eight fused forms: which terms are negated, and whether the old result is the addend.
template <Word kProductSign, Word kAddendSign>
Handler Fuse(const FloatLanes& lanes) {
  if (lanes.op.funct6 & 4) {
    return lanes.Map<kVX, Word>([](auto& unit, Word a, Word b, Word d) {
      return unit.math().MultiplyAdd(b ^ kProductSign, a, d ^ kAddendSign);
    });
  }
  return lanes.Map<kVX, Word>([](auto& unit, Word a, Word b, Word d) {
    return unit.math().MultiplyAdd(b ^ kProductSign, d, a ^ kAddendSign);
  });
}

// As on Spike, the unordered sum is in order, and makes a NaN canonical even if it adds nothing.
Stop SumUnordered(const BoundVector& bound, Hart& hart, Memory& memory) {
  ReduceEach<Unit<false>, Word, Word, decltype(kAdd)>(bound, hart, memory);
  const Word total = Element<Word>(bound.d, 0);
  if (hart.vl && IsNan(total))
    SetElement(bound.d, 0, FloatMath{hart.fflags, hart.frm}.Add(total, 0));
  return Stop::kNone;
}

}  // namespace

Handler BindFloatForm(const VectorOp& op) {
  if (!op.hart.isa.zve32f || op.hart.frm > kNearestAway) return nullptr;
  const FloatLanes lanes = {op, op.hart.frm == kNearestEven};
  if (op.funct6 == 0x12) return Convert(lanes);
  if (op.width != 2) return nullptr;
  auto subtract = [](auto& unit, Word a, Word b, Word) { return unit.math().Add(a, b ^ kSign); };
  auto subtract_from = [](auto& unit, Word a, Word b, Word) {
    return unit.math().Add(b, a ^ kSign);
  };
  auto multiply = [](auto& unit, Word a, Word b, Word) { return unit.math().Multiply(a, b); };
  auto divide = [](auto& unit, Word a, Word b, Word) { return unit.math().Divide(a, b); };
  auto divide_into = [](auto& unit, Word a, Word b, Word) { return unit.math().Divide(b, a); };
  auto equal = [](auto& unit, Word a, Word b) { return unit.math().IsEqual(a, b); };
  auto unequal = [](auto& unit, Word a, Word b) { return !unit.math().IsEqual(a, b); };
  auto less = [](auto& unit, Word a, Word b) { return unit.math().IsLess(a, b, false); };
  auto at_most = [](auto& unit, Word a, Word b) { return unit.math().IsLess(a, b, true); };
  auto greater = [](auto& unit, Word a, Word b) { return unit.math().IsLess(b, a, false); };
  auto at_least = [](auto& unit, Word a, Word b) { return unit.math().IsLess(b, a, true); };
  switch (op.funct6) {
    case 0x00: return lanes.Map<kVX, Word>(kAdd);
    case 0x01: return lanes.Reduce<Word>(kAdd) ? SumUnordered : nullptr;
    case 0x02: return lanes.Map<kVX, Word>(subtract);
    case 0x03: return lanes.Reduce<Word>(kAdd);
    case 0x04: return lanes.Map<kVX, Word>(kMin);
    case 0x05: return lanes.Reduce<Word>(kMin);
    case 0x06: return lanes.Map<kVX, Word>(kMax);
    case 0x07: return lanes.Reduce<Word>(kMax);
    case 0x08: return lanes.Map<kVX, Word>([](Word a, Word b, Word) { return WithSignOf(a, b); });
    case 0x09: return lanes.Map<kVX, Word>([](Word a, Word b, Word) { return WithSignOf(a, ~b); });
    case 0x0A:
      return lanes.Map<kVX, Word>([](Word a, Word b, Word) { return WithSignOf(a, a ^ b); });
    case 0x0E:
    case 0x0F: return op.form == kFvf ? Interpret<Slide> : nullptr;
    case 0x10:
      if (op.form == kFvf) return Interpret<MoveFromScalar>;
      return op.vs1 ? nullptr : Interpret<MoveToScalar>;
    case 0x13: return Unary(lanes);
    case 0x17: return op.form == kFvf ? BindInteger(op) : nullptr;  // moves and merges only copy
    case 0x18: return lanes.Compare<kVX, Word>(equal);
    case 0x19: return lanes.Compare<kVX, Word>(at_most);
    case 0x1B: return lanes.Compare<kVX, Word>(less);
    case 0x1C: return lanes.Compare<kVX, Word>(unequal);
    case 0x1D: return lanes.Compare<kX, Word>(greater);
    case 0x1F: return lanes.Compare<kX, Word>(at_least);
    case 0x20: return lanes.Map<kVX, Word>(divide);
    case 0x21: return lanes.Map<kX, Word>(divide_into);
    case 0x24: return lanes.Map<kVX, Word>(multiply);
    case 0x27: return lanes.Map<kX, Word>(subtract_from);
    case 0x28:
    case 0x2C: return Fuse<0, 0>(lanes);
    case 0x29:
    case 0x2D: return Fuse<kSign, kSign>(lanes);
    case 0x2A:
    case 0x2E: return Fuse<0, kSign>(lanes);
    case 0x2B:
    case 0x2F: return Fuse<kSign, 0>(lanes);
    default: return nullptr;
  }
}
