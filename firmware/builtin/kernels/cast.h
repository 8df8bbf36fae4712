// CAST.
#ifndef KBENCH_BUILTIN_KERNELS_CAST_H_
#define KBENCH_BUILTIN_KERNELS_CAST_H_

#include "builtin/kernels/elementwise.h"

namespace kbench {

// C leaves a float that does not fit undefined. Google's interpreter keeps the low bits of one
// that fits 32, and gives INT32_MIN for the rest. Comparing bits spares soft-float calls.
template <typename Out>
inline Out Truncate(float x) {
  constexpr int32_t kTooLarge = __builtin_bit_cast(int32_t, 0x1p31f);
  const int32_t bits = __builtin_bit_cast(int32_t, x);
  if ((bits & INT32_MAX) < kTooLarge) return static_cast<Out>(static_cast<int32_t>(x));
  if (__is_same(Out, uint32_t) && x > 0 && x < 0x1p32f) return static_cast<Out>(x);
  return static_cast<Out>(INT32_MIN);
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
