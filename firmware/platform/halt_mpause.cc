// How Kelvin and Coral NPU stop: the status goes to `_ret`, then mpause, or ebreak for a failure.
#include "platform/board_hooks.h"
#include "platform/output_header.h"
#include "platform/platform.h"

extern "C" {
[[gnu::section(".kbench_header")]] volatile OutputHeader _ret;
}

constexpr uint32_t kStillRunning = 0x0BADD00D;

// The flush keeps a host from taking the last image's header for this one's after a crash.
void HaltInit() {
  _ret.return_code = kStillRunning;
  PublishTotals(0, 0);
  for (volatile uint32_t& word : _ret.reserved) word = 0;  // later hosts read a mismatch count here
  if (KBENCH_FLUSHES) _ret.log_address = 0;
  FlushAll();
  BoardInit();
}

void PublishTotals(uint32_t iterations, uint64_t cycles) {
  _ret.iterations = iterations;
  _ret.cycles = cycles;
}

void Halt(int status) {
  _ret.return_code = static_cast<uint32_t>(status);
  FlushAll();
  AwaitFlush();
  BoardHalt(status);
  if (KBENCH_LINGERS) Linger(status);
  if (status == 0) {
    asm volatile(".word 0x08000073" ::: "memory");  // mpause
  } else {
    asm volatile(".word 0x00100073" ::: "memory");  // ebreak, never in its compressed form
  }
  for (;;) asm volatile("");
}
