// The user's counter, in place of start.S's mcycle. KBENCH_TIMER_HZ is 0 if it counts cycles.
#include "platform/board.h"
#include "platform/platform.h"

namespace {

constexpr uint64_t kMask = ~uint64_t{0} >> (64 - KBENCH_COUNTER_BITS);

// A turn is three instructions, which no pipeline runs in exactly three cycles.
[[gnu::noinline]] uint64_t TimeTurns(uint32_t turns) {
  const uint64_t start = ReadCycles();
  asm volatile(
      "1:\n"
#ifdef __riscv_div
      "divu t2, sp, %0\n"
#else
      "lw t2, 0(sp)\n"
#endif
      "addi %0, %0, -1\n"
      "bnez %0, 1b"
      : "+r"(turns)
      :
      : "t2");
  return ReadCycles() - start;
}

}  // namespace

// A narrow counter is widened, which is right while it is read at least once in each turn.
[[gnu::noinline]] uint64_t ReadCycles() {
#if KBENCH_FLUSHES  // Kelvin's counter does not wait for its SIMD unit, but a load does
  asm volatile("lw t2, 0(sp); mv t2, t2" : : : "t2", "memory");
#endif
  const uint64_t now = kbench_board_counter();
  if (KBENCH_COUNTER_BITS == 64) return now;
  static uint64_t widened;
  return widened += (now - widened) & kMask;
}

// What the user's function costs is not known, so two loops are compared.
bool CountsInstructions() {
  if (KBENCH_TIMER_HZ) return false;
  TimeTurns(1);  // fills any cache
  return TimeTurns(64) - TimeTurns(32) == 3 * 32;
}
