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
#ifdef KBENCH_USES_VECTORS  // only where the kernels do, since a core may be built without them
// It has no instruction that has not run on Coral NPU's RTL.
[[gnu::always_inline]] inline const volatile uint32_t* SkipPaint(const volatile uint32_t* word) {
  constexpr int kBlock = 32;  // eight registers of 128 bits
  if (__stack_end - word < kBlock) return word;
  int painted;
  asm volatile(
      "vsetvli zero, %[block], e32, m8, ta, ma\n"
      "vmv.v.x v16, %[paint]\n"
      "1: vle32.v v8, (%[word])\n"
      "vmseq.vv v0, v8, v16\n"
      "vcpop.m %[painted], v0\n"
      "bne %[painted], %[block], 2f\n"
      "addi %[word], %[word], %[bytes]\n"
      "bleu %[word], %[last], 1b\n"
      "2:"
      : [painted] "=&r"(painted), [word] "+&r"(word)
      : [block] "r"(kBlock), [bytes] "i"(kBlock * sizeof(*word)), [paint] "r"(KBENCH_STACK_PAINT),
        [last] "r"(reinterpret_cast<uintptr_t>(__stack_end) - kBlock * sizeof(*word))
      : "memory", "v0", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18",
        "v19", "v20", "v21", "v22", "v23");
  return word;
}
#else
[[gnu::always_inline]] inline const volatile uint32_t* SkipPaint(const volatile uint32_t* word) {
  constexpr int kBlock = 8;
  for (; __stack_end - word >= kBlock; word += kBlock) {
    uint32_t changes = 0;
#pragma GCC unroll 8
    for (int i = 0; i < kBlock; ++i) changes |= word[i] ^ KBENCH_STACK_PAINT;
    if (changes) break;
  }
  return word;
}
#endif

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
