// No console: the log stays in memory, where a host finds it by the symbol `kbench_log`, or on
// Kelvin through the output header.
#include "platform/output_header.h"
#include "platform/platform.h"

constexpr uint32_t kOverflowed = 1u << 31;

struct LogBuffer {
  uint32_t length;  // with kOverflowed, if more was printed than `text` holds
  char text[KBENCH_LOG_BYTES];
};

extern "C" {
[[gnu::section(".kbench_log")]] volatile LogBuffer kbench_log;
}

void ConsoleInit(uint32_t, void (*)()) {
  kbench_log.length = 0;
#if KBENCH_FLUSHES
  FlushAt(&kbench_log.length);
  _ret.log_address = reinterpret_cast<uintptr_t>(&kbench_log);
  FlushAt(&_ret.log_address);
#endif
}

// The length follows the byte, so a host may read at any time.
void ConsoleWrite(char byte) {
  const uint32_t length = kbench_log.length;
  if (length >= KBENCH_LOG_BYTES) {
    kbench_log.length = length | kOverflowed;
    Halt(1);
  }
  kbench_log.text[length] = byte;
  FlushAt(&kbench_log.text[length]);
  kbench_log.length = length + 1;
  FlushAt(&kbench_log.length);
}
