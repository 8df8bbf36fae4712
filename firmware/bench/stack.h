#ifndef KBENCH_BENCH_STACK_H_
#define KBENCH_BENCH_STACK_H_

#include <stddef.h>
#include <stdint.h>

#include "platform/linked_last.h"
#include "platform/stack_paint.h"

extern "C" const uint32_t __stack_start[], __stack_end[];
extern "C" volatile uint32_t __guard_start[], __guard_end[];

namespace kbench {

// Passes over whole blocks of paint, since a test for each word costs more than its load.
[[gnu::always_inline]] inline const volatile uint32_t* SkipPaint(const volatile uint32_t* word) {
#ifdef KBENCH_USES_VECTORS    // only where the kernels do, since a core may be built without them
  constexpr int kBlock = 32;  // eight registers of 128 bits
#else
  constexpr int kBlock = 8;
#endif
  for (; __stack_end - word >= kBlock; word += kBlock) {
    uint32_t changes = 0;
#ifdef KBENCH_USES_VECTORS
    asm volatile(
        "vsetvli zero, %1, e32, m8, ta, ma\n"
        "vle32.v v8, (%2)\n"
        "vmsne.vx v0, v8, %3\n"
        "vcpop.m %0, v0"
        : "=r"(changes)
        : "r"(kBlock), "r"(word), "r"(KBENCH_STACK_PAINT)
        : "memory", "v0", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15");
#else
#pragma GCC unroll 8
    for (int i = 0; i < kBlock; ++i) changes |= word[i] ^ KBENCH_STACK_PAINT;
#endif
    if (changes) break;
  }
  return word;
}

// The most stack that has been in use since reset, in bytes.
[[gnu::noinline, maybe_unused]] KBENCH_LINKED_LAST static size_t StackUsed() {
  const volatile uint32_t* word = SkipPaint(__stack_start);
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
