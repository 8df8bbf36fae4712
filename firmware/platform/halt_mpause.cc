// How Kelvin and Coral NPU stop: the status goes to `_ret`, then mpause, or ebreak for a failure.
// KBENCH_FLUSHALL is 1 on Kelvin, whose host cannot see into the data cache.
#include "platform/platform.h"

// Upstream's layout. It is not in the loaded image, so it can have no initialisers.
struct OutputHeader {
  uint32_t return_code;
  uint32_t iterations;
  uint64_t cycles;
  uint32_t reserved[12];
};
static_assert(sizeof(OutputHeader) == 64);

extern "C" {
[[gnu::section(".kbench_header")]] volatile OutputHeader _ret;
}

namespace {

constexpr uint32_t kStillRunning = 0x0BADD00D;

void FlushAll() {
  if (KBENCH_FLUSHALL) asm volatile(".word 0x26000077" ::: "memory");
}

}  // namespace

// The flush keeps a host from taking the last image's header for this one's after a crash.
void HaltInit() {
  _ret.return_code = kStillRunning;
  PublishTotals(0, 0);
  for (volatile uint32_t& word : _ret.reserved) word = 0;  // later hosts read a mismatch count here
  FlushAll();
}

void PublishTotals(uint32_t iterations, uint64_t cycles) {
  _ret.iterations = iterations;
  _ret.cycles = cycles;
}

void Halt(int status) {
  _ret.return_code = static_cast<uint32_t>(status);
  FlushAll();
  if (status == 0) {
    asm volatile(".word 0x08000073" ::: "memory");  // mpause
  } else {
    asm volatile(".word 0x00100073" ::: "memory");  // ebreak, never in its compressed form
  }
  for (;;) asm volatile("");
}
