// The six comparisons, with broadcasting.
#ifndef KBENCH_BUILTIN_KERNELS_COMPARISON_H_
#define KBENCH_BUILTIN_KERNELS_COMPARISON_H_

#include "builtin/kernels/broadcast.h"
#include "builtin/kernels/signed_rounding.h"

namespace kbench {

// Takes a quantised operand to real units, in Q8.
struct ComparedUnits {
  int32_t offset;
  Factor factor;

  int32_t operator()(int32_t stored) const { return Shrink((stored + offset) << 8, factor); }
};

struct ComparisonArgs {
  Operands operands;
  ComparedUnits left, right;  // only for int8_t
};

// TFLM counts the elements in 64 bits, which is half of what a plain comparison costs.
template <typename T, typename Relation>
inline void Compare(const ComparisonArgs& args, Relation holds) {
  if constexpr (__is_same(T, int8_t)) {
    Combine<T, bool, T, int64_t>(args.operands, [left = args.left, right = args.right, holds](
                                                    T a, T b) { return holds(left(a), right(b)); });
  } else {
    Combine<T, bool, T, int64_t>(args.operands, holds);
  }
}

template <typename T>
void Equal(const ComparisonArgs& args) {
  Compare<T>(args, [](auto a, auto b) { return a == b; });
}

template <typename T>
void NotEqual(const ComparisonArgs& args) {
  Compare<T>(args, [](auto a, auto b) { return a != b; });
}

template <typename T>
void Less(const ComparisonArgs& args) {
  Compare<T>(args, [](auto a, auto b) { return a < b; });
}

template <typename T>
void LessEqual(const ComparisonArgs& args) {
  Compare<T>(args, [](auto a, auto b) { return a <= b; });
}

template <typename T>
void Greater(const ComparisonArgs& args) {
  Compare<T>(args, [](auto a, auto b) { return a > b; });
}

template <typename T>
void GreaterEqual(const ComparisonArgs& args) {
  Compare<T>(args, [](auto a, auto b) { return a >= b; });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_COMPARISON_H_
