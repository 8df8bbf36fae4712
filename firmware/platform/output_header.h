// What the host of a Kelvin or a Coral NPU reads from its memory.
// KBENCH_FLUSHES is 1 on Kelvin, whose host cannot see into the data cache.
#ifndef KBENCH_PLATFORM_OUTPUT_HEADER_H_
#define KBENCH_PLATFORM_OUTPUT_HEADER_H_

#include <stdint.h>

// Upstream's layout, and the log's place in the last word, for board/relay.c.
// It is not in the loaded image, so it can have no initialisers.
struct OutputHeader {
  uint32_t return_code;
  uint32_t iterations;
  uint64_t cycles;
  uint32_t reserved[11];
  uint32_t log_address;
};
static_assert(sizeof(OutputHeader) == 64);

extern "C" volatile OutputHeader _ret;

inline void FlushAll() {
  if (KBENCH_FLUSHES) asm volatile(".word 0x26000077" ::: "memory");
}

// mpause does not wait for a flush, and a host may reset the core as soon as it halts. A load
// queues behind the flush, and its use waits for it.
inline void AwaitFlush() {
  if (!KBENCH_FLUSHES) return;
  uint32_t word = _ret.return_code;
  asm volatile("mv %0, %0" : "+r"(word) : : "memory");
}

// `flushat`: one line of the cache, so that the rest stays warm.
inline void FlushAt(const volatile void* address) {
  if (KBENCH_FLUSHES) asm volatile(".insn r 0x77, 0, 0x13, x0, %0, x0" : : "r"(address) : "memory");
}

#endif  // KBENCH_PLATFORM_OUTPUT_HEADER_H_
