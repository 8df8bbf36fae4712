// The float functions of <math.h> in the F extension's instructions, for toolchains whose own are
// in soft float. They set no errno. Each is weak, so that one in the user's sources wins.

#include "maths/curves.h"
#include "maths/float_pair.h"

#define KBENCH_MATHS extern "C" [[gnu::weak]]

extern "C" double sin(double);
extern "C" double cos(double);

namespace kbench {
namespace {

constexpr OneFloat kOne;
constexpr float kInfinity = __builtin_inff(), kNan = __builtin_nanf("");
constexpr float kAlwaysWhole = 0x1p23f;
constexpr FloatPair kLn2Pair = {kLn2, kLn2Rest};
constexpr FloatPair kHalfPi = {0x1.921fb6p0f, -0x1.777a5cp-25f};

// The conversion to an integer in one of its rounding modes.
#define KBENCH_INTEGER(mode, x)                               \
  [](float value) {                                           \
    int32_t whole;                                            \
    asm("fcvt.w.s %0, %1, " mode : "=r"(whole) : "f"(value)); \
    return whole;                                             \
  }(x)

float AsWhole(float x, int32_t whole) {
  if (!(kOne.Abs(x) < kAlwaysWhole)) [[unlikely]]
    return x;
  return kOne.WithSign(static_cast<float>(whole), x);
}

float Root(float x) {
  asm("fsqrt.s %0, %1" : "=f"(x) : "f"(x));
  return x;
}

// e^x, where the tail of x is far below 1.
float ExpOfPair(FloatPair x) {
  if (!(kOne.Abs(x.head) < 105)) [[unlikely]]
    return ExpOf(kOne, x.head);
  const float rounded = Fused(x.head, kLog2E, kRounder);
  const float growth = GrowthPastDoublings(kOne, x.head, rounded);
  return Doubled(kOne, 1 + (growth + Fused(growth, x.tail, x.tail)), rounded);
}

bool HasFiniteLog(float x) { return x > 0 && x < kInfinity; }
float LogAtTheEnds(float x) { return x == 0 ? -kInfinity : x < 0 ? kNan : x; }

// 2^doublings * (1 + growth), with the second factor between the roots of 1/2 and of 2.
struct Doublings {
  float doublings, growth;
};

Doublings InDoublings(float x) {
  constexpr int32_t kRootOfHalf = 0x3F3504F3;
  int scaled = 0;
  if (x < __FLT_MIN__) [[unlikely]]
    x *= 0x1p24f, scaled = 24;
  const int32_t doublings = (BitsOf(x) - kRootOfHalf) >> 23;
  return {static_cast<float>(doublings - scaled), FloatOf(BitsOf(x) - (doublings << 23)) - 1};
}

// ln(1 + g) = 2 atanh(s) = 2s + 2s^3/3 + 2s^5/5 ..., where s = g / (2 + g) and so 2s = g - sg.
float Log(float x, float tail) {
  const auto [doublings, growth] = InDoublings(x);
  const float s = growth / (2 + growth), square = s * s;
  const float series = square * Polynomial(kOne, square, 2.f / 9, 2.f / 7, 2.f / 5, 2.f / 3);
  const float rest = Fused(s, series - growth, Fused(doublings, kLn2Rest, tail));
  return Fused(doublings, kLn2, growth + rest);
}

FloatPair LogPair(float x) {
  constexpr FloatPair kTwoThirds = {0x1.555556p-1f, -0x1.555556p-26f};
  const auto [doublings, growth] = InDoublings(x);
  const FloatPair s = growth / (FloatPair{2} + FloatPair{growth}), square = s * s;
  const float series =
      square.head * Polynomial(kOne, square.head, 2.f / 13, 2.f / 11, 2.f / 9, 2.f / 7, 2.f / 5);
  return FloatPair{doublings} * kLn2Pair +
         s * (FloatPair{2} + square * (kTwoThirds + FloatPair{series}));
}

constexpr float kLargestAngle = 0x1p17f;  // past this, three floats of pi are too few

// The sine of x and so many quarter turns.
float Sine(float x, int quarters) {
  const float rounded = Fused(x, 0x1.45f306p-1f, kRounder), taken = kRounder - rounded;
  const FloatPair angle = FloatPair{Fused(taken, kHalfPi.head, x)} +
                          FloatPair{taken} * FloatPair{kHalfPi.tail, -0x1.ee59dap-50f};
  const float r = angle.Rounded(), tail = angle.head - r + angle.tail, square = r * r;
  quarters += BitsOf(rounded);
  float result;
  if (quarters & 1) {
    const float series =
        Polynomial(kOne, square, -1.f / 3628800, 1.f / 40320, -1.f / 720, 1.f / 24, -1.f / 2);
    result = 1 + Fused(square, series, -r * tail);
  } else {
    const float series = Polynomial(kOne, square, 1.f / 362880, -1.f / 5040, 1.f / 120, -1.f / 6);
    result = r + Fused(r * square, series, tail);
  }
  return quarters & 2 ? -result : result;
}

float Sin(float x) { return x == 0 ? x : kOne.Abs(x) < kLargestAngle ? Sine(x, 0) : sin(x); }
float Cos(float x) { return kOne.Abs(x) < kLargestAngle ? Sine(x, 1) : cos(x); }

// The angle of the point (x, y), as a number of eighth turns and a series for the rest.
float Angle(float y, float x) {
  if (x != x || y != y) return kNan;
  const float across = kOne.Abs(x), up = kOne.Abs(y);
  const float less = kOne.Min(across, up), more = kOne.Max(across, up);
  float t = less == 0 ? 0 : less == more ? 1 : less / more, eighths = 0;
  if (t > 0.5f) t = (t - 1) / (t + 1), eighths = 1;
  const float series = Polynomial(kOne, t * t, 1.f / 21, -1.f / 19, 1.f / 17, -1.f / 15, 1.f / 13,
                                  -1.f / 11, 1.f / 9, -1.f / 7, 1.f / 5, -1.f / 3);
  float rest = Fused(t * t * t, series, t);
  if (up > across) eighths = 2 - eighths, rest = -rest;
  if (BitsOf(x) < 0) eighths = 4 - eighths, rest = -rest;
  return kOne.WithSign(Fused(eighths, kHalfPi.head / 2, Fused(eighths, kHalfPi.tail / 2, rest)), y);
}

}  // namespace

KBENCH_MATHS float fmaf(float a, float b, float c) { return Fused(a, b, c); }
KBENCH_MATHS float sqrtf(float x) { return Root(x); }
KBENCH_MATHS float fminf(float a, float b) { return kOne.Min(a, b); }
KBENCH_MATHS float fmaxf(float a, float b) { return kOne.Max(a, b); }

KBENCH_MATHS float floorf(float x) { return AsWhole(x, KBENCH_INTEGER("rdn", x)); }
KBENCH_MATHS float ceilf(float x) { return AsWhole(x, KBENCH_INTEGER("rup", x)); }
KBENCH_MATHS float truncf(float x) { return AsWhole(x, KBENCH_INTEGER("rtz", x)); }
KBENCH_MATHS float roundf(float x) { return AsWhole(x, KBENCH_INTEGER("rmm", x)); }
KBENCH_MATHS float rintf(float x) { return AsWhole(x, KBENCH_INTEGER("dyn", x)); }
KBENCH_MATHS float nearbyintf(float x) { return AsWhole(x, KBENCH_INTEGER("dyn", x)); }
KBENCH_MATHS long lroundf(float x) { return KBENCH_INTEGER("rmm", x); }
KBENCH_MATHS long lrintf(float x) { return KBENCH_INTEGER("dyn", x); }

KBENCH_MATHS float expf(float x) { return ExpOf(kOne, x); }
KBENCH_MATHS float exp2f(float x) { return ExpOfPair(FloatPair{x} * kLn2Pair); }
KBENCH_MATHS float tanhf(float x) { return TanhOf(kOne, x); }

KBENCH_MATHS float expm1f(float x) {
  if (kOne.Abs(x) < 18) return kOne.WithSign(GrowthOf(kOne, x), x);
  return ExpOf(kOne, x) - 1;
}

KBENCH_MATHS float logf(float x) { return HasFiniteLog(x) ? Log(x, 0) : LogAtTheEnds(x); }

KBENCH_MATHS float log1pf(float x) {
  const FloatPair sum = FloatPair{1} + FloatPair{x};
  if (sum.head == 1) return x;
  return HasFiniteLog(sum.head) ? Log(sum.head, sum.tail / sum.head) : LogAtTheEnds(sum.head);
}

KBENCH_MATHS float log2f(float x) {
  constexpr FloatPair kPerLn2 = {kLog2E, 0x1.4ae0cp-26f};
  return HasFiniteLog(x) ? (LogPair(x) * kPerLn2).Rounded() : LogAtTheEnds(x);
}

KBENCH_MATHS float log10f(float x) {
  constexpr FloatPair kPerLn10 = {0x1.bcb7b2p-2f, -0x1.5b235ep-27f};
  return HasFiniteLog(x) ? (LogPair(x) * kPerLn10).Rounded() : LogAtTheEnds(x);
}

KBENCH_MATHS float powf(float x, float y) {
  const float base = kOne.Abs(x);
  if (y == 0 || x == 1 || (base == 1 && kOne.Abs(y) == kInfinity)) return 1;
  float sign = 1;
  if (BitsOf(x) < 0) {
    const int32_t whole = KBENCH_INTEGER("rtz", y);
    const bool is_whole = AsWhole(y, whole) == y;
    if (!is_whole && HasFiniteLog(base)) return kNan;
    if (is_whole && kOne.Abs(y) < 2 * kAlwaysWhole && (whole & 1)) sign = -1;
  }
  const FloatPair log = HasFiniteLog(base) ? LogPair(base) : FloatPair{LogAtTheEnds(base)};
  return sign * ExpOfPair(log * FloatPair{y});
}

KBENCH_MATHS float sinf(float x) { return Sin(x); }
KBENCH_MATHS float cosf(float x) { return Cos(x); }
KBENCH_MATHS float tanf(float x) { return Sin(x) / Cos(x); }
KBENCH_MATHS void sincosf(float x, float* sine, float* cosine) { *sine = Sin(x), *cosine = Cos(x); }

KBENCH_MATHS float atanf(float x) { return Angle(x, 1); }
KBENCH_MATHS float atan2f(float y, float x) { return Angle(y, x); }
KBENCH_MATHS float asinf(float x) { return Angle(x, Root(Fused(-x, x, 1))); }
KBENCH_MATHS float acosf(float x) { return Angle(Root(Fused(-x, x, 1)), x); }

}  // namespace kbench
