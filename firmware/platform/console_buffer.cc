// No console: the log stays in memory, where a host finds it by the symbol `kbench_log`, or on
// Kelvin through the output header.
#include "platform/linked_last.h"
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

// The length follows the text, so a host may read at any time.
KBENCH_LINKED_LAST const char* ConsoleWrite(const char* text) {
  uint32_t length = kbench_log.length;
  char byte = *text;
  for (; byte && length < KBENCH_LOG_BYTES; ++length) {
    const char next = *++text;
    kbench_log.text[length] = byte;
    FlushAt(&kbench_log.text[length]);
    byte = next;
  }
  kbench_log.length = length;
  FlushAt(&kbench_log.length);
  if (byte) {
    kbench_log.length = length | kOverflowed;
    Halt(1);
  }
  return text;
}
