// A write that misses the data cache fetches one line, and a read two at once. So it pays to read
// what is about to be written.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_WARM_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_WARM_H_

#include "builtin/kernels/kelvin/simd.h"

namespace kbench::kelvin {

// All kBytes must be the caller's own. The loads have no destination, so nothing waits for them.
template <int kBytes>
[[gnu::always_inline]] inline void Warm(const void* start) {
  constexpr int kTwoLines = 64;
  if constexpr (kBytes > kTwoLines) Warm<kBytes - kTwoLines>(start);
  asm volatile("lb zero, %1(%0)" : : "r"(start), "n"(kBytes - kTwoLines + 16));
}

}  // namespace kbench::kelvin

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_WARM_H_
