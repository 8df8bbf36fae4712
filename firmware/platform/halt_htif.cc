// Spike's way to stop: it watches `tohost`, and wants `fromhost` to exist.
#include "platform/board_hooks.h"
#include "platform/platform.h"

extern "C" {
[[gnu::section(".kbench_shared")]] volatile uint64_t tohost;
[[gnu::section(".kbench_shared")]] volatile uint64_t fromhost;
}

void HaltInit() { BoardInit(); }

void PublishTotals(uint32_t, uint64_t) {}

void Halt(int status) {
  tohost = static_cast<uint32_t>(status) << 1 | 1;
  BoardHalt(status);
  if (KBENCH_LINGERS) Linger(status);
  for (;;) {
  }
}
