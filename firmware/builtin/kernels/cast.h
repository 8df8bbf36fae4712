// CAST.
#ifndef KBENCH_BUILTIN_KERNELS_CAST_H_
#define KBENCH_BUILTIN_KERNELS_CAST_H_

#include "builtin/kernels/elementwise.h"

namespace kbench {

// Google's interpreter saturates, and gives 0 for NaN. Comparing bits spares soft-float calls.
template <typename Out>
inline Out Truncate(float x) {
  constexpr bool kIsSigned = Out(-1) < 0;
  constexpr uint32_t kSign = 1u << 31;
  constexpr auto kTooLarge =
      __builtin_bit_cast(uint32_t, float{1ull << (8 * sizeof(Out) - kIsSigned)});
  const auto bits = __builtin_bit_cast(uint32_t, x);
  if ((kIsSigned ? bits & ~kSign : bits) < kTooLarge) return static_cast<Out>(x);
  if (x != x) return 0;
  return static_cast<Out>(bits & kSign ? kLowest<Out> : kHighest<Out>);
}

template <typename In, typename Out>
void Cast(const UnaryArgs& args) {
  if constexpr (__is_same(In, float) && !__is_same(Out, float) && !__is_same(Out, bool)) {
    Map<In, Out>(args, [](In x) { return Truncate<Out>(x); });
  } else {
    Map<In, Out>(args, [](In x) { return x; });
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_CAST_H_
