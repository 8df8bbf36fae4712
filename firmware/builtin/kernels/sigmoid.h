// LOGISTIC and TANH, which are one curve: tanh(x) = 2 * logistic(2x) - 1.
#ifndef KBENCH_BUILTIN_KERNELS_SIGMOID_H_
#define KBENCH_BUILTIN_KERNELS_SIGMOID_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/kernels/exp_minus_one.h"
#include "builtin/kernels/exponential.h"

namespace kbench {

struct FixedPointSigmoidArgs {
  const Tensor* input;
  const Tensor* output;
  int32_t input_offset;
  Factor factor;   // from input steps to Q27
  int32_t radius;  // this many steps from zero, the output saturates
};

struct TableSigmoidArgs {
  const Tensor* input;
  const Tensor* output;
  int32_t multiplier;  // with `shift`, from input steps to 512ths of the table's step
  int shift;
  const uint16_t* table;  // 256 values of the logistic function in Q16, from 0 upwards
};

template <typename T>
void Logistic(const UnaryArgs& args) {
  Map<T>(args, [](T x) -> T {
    if (x > 17) return 1;
    // Far to the left TFLM takes the divisor to be 1, which changes the fourth digit.
    return x < -9 ? __builtin_expf(x) : 1 / (1 + __builtin_expf(-x));
  });
}

template <typename T>
void Tanh(const UnaryArgs& args) {
  Map<T>(args, [](T x) { return HyperbolicTangent(x); });
}

// `curve` takes Q27 to the output's units.
template <typename T, typename Curve>
inline void MapWithinRadius(const FixedPointSigmoidArgs& args, Curve curve) {
  Map<T>(args, [&args, curve](T stored) -> T {
    const int32_t x = stored + args.input_offset;
    if (x <= -args.radius) return kLowest<T>;
    if (x >= args.radius) return kHighest<T>;
    return Saturate<T>(curve(RescaleSigned(x, args.factor)));
  });
}

template <typename T>
void FixedPointLogistic(const FixedPointSigmoidArgs& args) {
  MapWithinRadius<T>(args, [](int32_t x) {
    const int32_t upper = OneOverOnePlus(ExpOfNegative<27>(x < 0 ? x : -x));
    return ShiftRightRounded(x < 0 ? INT32_MAX - upper : upper, 23) + kLowest<T>;
  });
}

template <typename T>
void FixedPointTanh(const FixedPointSigmoidArgs& args) {
  MapWithinRadius<T>(args, [](int32_t x) {
    const int32_t decay = ExpOfNegative<26>(x < 0 ? x : -x);  // read as Q26, x is doubled
    const int32_t upper = ShiftLeftSaturated(TwoOverOnePlus(decay) - ToFixed(1, 29), 2);
    return ShiftRightRounded(x < 0 ? -upper : upper, 24);
  });
}

// Both curves are odd about `centre`, so only the right half is looked up. The table's entries lie
// 2^kStepBits positions apart, and past its end the output lies `reach` from the centre.
template <typename T, int kStepBits, int kOutputShift>
inline void MapThroughTable(const TableSigmoidArgs& args, int32_t centre, int32_t reach) {
  const int32_t half = (1u << args.shift) >> 1;
  Map<T>(args, [&args, half, centre, reach](T stored) {
    const int32_t position = (stored * args.multiplier + half) >> args.shift;
    const int32_t distance = position < 0 ? -position : position;
    const int32_t index = distance >> kStepBits;
    int32_t rise = reach;
    if (index < 255) {
      const int32_t low = args.table[index], high = args.table[index + 1];
      const int32_t along = distance - (index << kStepBits);
      const int32_t fine = ((low - 0x8000) << kStepBits) + (high - low) * along;
      rise = (fine + (1 << (kOutputShift - 1))) >> kOutputShift;
    }
    return position < 0 ? centre - rise : centre + rise;
  });
}

template <typename T>
void TableLogistic(const TableSigmoidArgs& args) {
  MapThroughTable<T, 9, 10>(args, 0x4000, 0x3FFF);
}

template <typename T>
void TableTanh(const TableSigmoidArgs& args) {
  MapThroughTable<T, 8, 8>(args, 0, 0x7FFF);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SIGMOID_H_
