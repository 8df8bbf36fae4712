// e^x and the curves that follow from it, on one float or on a vector's lanes.
#ifndef KBENCH_MATHS_CURVES_H_
#define KBENCH_MATHS_CURVES_H_

#include "maths/one_float.h"

namespace kbench {

constexpr float kLn2 = 0x1.62e43p-1f,
                kLn2Rest = -0x1.05c61p-29f;  // the second is the first's error
constexpr float kLog2E = 0x1.715476p0f;

// With the highest power's coefficient first.
template <typename Lanes, typename... Rest>
[[gnu::always_inline]] inline auto Polynomial(Lanes lanes, typename Lanes::Floats x, float highest,
                                              Rest... rest) {
  auto sum = lanes.All(highest);
  ((sum = lanes.MulAdd(sum, x, lanes.All(rest))), ...);
  return sum;
}

// e^x / 2^n - 1, by Taylor's series. `rounded` is n + kRounder, for the n nearest to x / ln 2.
template <typename Lanes>
[[gnu::always_inline]] inline auto GrowthPastDoublings(Lanes lanes, typename Lanes::Floats x,
                                                       typename Lanes::Floats rounded) {
  const auto doublings = lanes.Sub(rounded, kRounder);
  const auto rest = lanes.MulAdd(doublings, -kLn2Rest, lanes.MulAdd(doublings, -kLn2, x));
  const auto series =
      Polynomial(lanes, rest, 1.f / 5040, 1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2);
  return lanes.MulAdd(lanes.Mul(rest, rest), series, rest);
}

// In two steps, as 2^n need not be a float for the product to be one.
template <typename Lanes>
[[gnu::always_inline]] inline auto Doubled(Lanes lanes, typename Lanes::Floats x,
                                           typename Lanes::Floats rounded) {
  const auto half = lanes.MulAdd(rounded, 0.5f, lanes.All(kRounder / 2));
  // A plain difference could be reordered under -ffast-math.
  const auto other = lanes.Add(lanes.MulAdd(half, -1.f, rounded), kRounder);
  return lanes.Mul(lanes.Mul(x, lanes.PowerOfTwo(half)), lanes.PowerOfTwo(other));
}

template <typename Lanes>
[[gnu::always_inline]] inline auto ExpOf(Lanes lanes, typename Lanes::Floats x) {
  x = lanes.Limited(x, -104, 89);  // past these the result is 0 or infinite
  const auto rounded = lanes.MulAdd(x, kLog2E, lanes.All(kRounder));
  return Doubled(lanes, lanes.Add(GrowthPastDoublings(lanes, x, rounded), 1.f), rounded);
}

// e^x - 1 for x within 87 of 0, without the cancellation that subtracting would bring near 0.
template <typename Lanes>
[[gnu::always_inline]] inline auto GrowthOf(Lanes lanes, typename Lanes::Floats x) {
  const auto rounded = lanes.MulAdd(x, kLog2E, lanes.All(kRounder));
  const auto growth = GrowthPastDoublings(lanes, x, rounded);
  const auto power = lanes.PowerOfTwo(rounded);
  return lanes.MulAdd(power, growth, lanes.Sub(power, 1.f));
}

template <typename Lanes>
[[gnu::always_inline]] inline auto TanhOf(Lanes lanes, typename Lanes::Floats x) {
  const auto growth = GrowthOf(lanes, lanes.Mul(lanes.Limited(lanes.Abs(x), 0, 10), 2.f));
  // Near 1, working out the small distance from it keeps the last bit right.
  const auto is_near = lanes.Above(growth, 2);
  const auto ratio = lanes.Div(lanes.Pick(is_near, -2, growth), lanes.Add(growth, 2.f));
  return lanes.WithSign(lanes.Pick(is_near, lanes.Add(ratio, 1.f), ratio), x);
}

}  // namespace kbench

#endif  // KBENCH_MATHS_CURVES_H_
