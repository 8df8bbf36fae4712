#ifndef KBENCH_BENCH_STACK_H_
#define KBENCH_BENCH_STACK_H_

#include <stddef.h>
#include <stdint.h>

#include "platform/stack_paint.h"

extern "C" const uint32_t __stack_start[], __stack_end[], __guard_start[], __guard_end[];

namespace kbench {

// The most stack that has been in use since reset, in bytes.
inline size_t StackUsed() {
  const volatile uint32_t* word = __stack_start;
  while (word < __stack_end && *word == KBENCH_STACK_PAINT) ++word;
  return static_cast<size_t>(__stack_end - word) * sizeof(*word);
}

// What has been overrun, after which nothing can be trusted, or null. An arena that lies just below
// the stack has no guard but the stack's paint, and the host tells which of the two it was.
inline const char* Overrun() {
  for (const volatile uint32_t* word = __guard_start; word < __guard_end; ++word) {
    if (*word != KBENCH_STACK_PAINT) return "arena";
  }
  const bool is_whole = *static_cast<const volatile uint32_t*>(__stack_start) == KBENCH_STACK_PAINT;
  return is_whole ? nullptr : "stack";
}

}  // namespace kbench

#endif  // KBENCH_BENCH_STACK_H_
