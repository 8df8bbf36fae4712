#ifndef KBENCH_BENCH_STACK_H_
#define KBENCH_BENCH_STACK_H_

#include <stddef.h>
#include <stdint.h>

#include "platform/stack_paint.h"

extern "C" const uint32_t __stack_start[], __stack_end[];
extern "C" volatile uint32_t __guard_start[], __guard_end[];

namespace kbench {

// The most stack that has been in use since reset, in bytes.
inline size_t StackUsed() {
  const volatile uint32_t* word = __stack_start;
  while (word < __stack_end && *word == KBENCH_STACK_PAINT) ++word;
  return static_cast<size_t>(__stack_end - word) * sizeof(*word);
}

// True if the last word of the stack has been written, after which nothing can be trusted.
inline bool StackOverflowed() {
  return *static_cast<const volatile uint32_t*>(__stack_start) != KBENCH_STACK_PAINT;
}

// The guard follows the arena. It is empty where the stack does, whose paint then serves.
[[gnu::always_inline]] inline void PaintGuard() {
  for (auto* word = __guard_start; word < __guard_end; ++word) *word = KBENCH_STACK_PAINT;
}

[[gnu::always_inline]] inline bool IsGuardWhole() {
  for (auto* word = __guard_start; word < __guard_end; ++word) {
    if (*word != KBENCH_STACK_PAINT) return false;
  }
  return true;
}

}  // namespace kbench

#endif  // KBENCH_BENCH_STACK_H_
