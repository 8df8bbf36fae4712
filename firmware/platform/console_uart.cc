// The log goes to a UART. KBENCH_LINGERS is 1 on a board that also hears the host there.
#include "platform/linked_last.h"
#include "platform/loader_key.h"
#include "platform/platform.h"
#include "platform/uart.h"

extern "C" [[gnu::weak]] void ReportAgain();

namespace {

constexpr int kFrameStart = 0xC0, kResend = '?';
constexpr int kMostStaleBytes = 1 << 16;  // a broken UART may never run dry

void (*g_loader)();

void DiscardInput() {
  for (int i = 0; i < kMostStaleBytes && kbench_uart_get() >= 0; ++i) {
  }
}

}  // namespace

// A loader has set the UART up already, and its last reply may still be in the FIFO.
void ConsoleInit(uint32_t key, void (*loader)()) {
  if (key == KBENCH_LOADER_KEY) {
    g_loader = loader;
  } else {
    kbench_uart_init();
  }
}

// Whatever the host sent before it could see the end of the last line is stale.
KBENCH_LINKED_LAST const char* ConsoleWrite(const char* text) {
  for (; *text; ++text) {
    if (KBENCH_LINGERS && *text == '\n') DiscardInput();
    kbench_uart_put(static_cast<uint8_t>(*text));
  }
  return text;
}

[[gnu::noinline]] void Linger(int status) {
  for (;;) {
    const int byte = kbench_uart_get();
    if (byte < 0) kbench::AwaitUart();
    if (byte == kFrameStart && g_loader) g_loader();
    if (byte == kResend && status == 0 && ReportAgain) ReportAgain();
  }
}
