// A 16550, whose registers are KBENCH_UART_STRIDE bytes wide and as far apart.
#include "platform/uart.h"

namespace {

#if KBENCH_UART_STRIDE == 4
using Word = uint32_t;
#else
using Word = uint8_t;
#endif

constexpr int kData = 0, kInterrupts = 1, kFifoControl = 2, kLineControl = 3;
constexpr int kModemControl = 4, kLineStatus = 5;
constexpr int kDivisorLow = 0, kDivisorHigh = 1;
constexpr Word kEnableFifos = 1, kEightBits = 3, kDivisorAccess = 0x80;
constexpr Word kDataReady = 1, kTransmitEmpty = 0x20, kLineIdle = 0x40;
constexpr Word kDtrAndRts = 3;
constexpr int kMostPolls = 1 << 22;  // with a divisor of 0, the line never falls idle

auto& Register(int index) { return kbench::UartRegister<Word>(index * sizeof(Word)); }

}  // namespace

// Boot code may have left it in any state.
void kbench_uart_init() {
  // The line must be idle first: a new rate or a cleared FIFO spoils what is being sent, and
  // DesignWare's 16550 ignores a write to the line control register while it is busy.
  for (int i = 0; i < kMostPolls && !(Register(kLineStatus) & kLineIdle); ++i) {
  }
  if (KBENCH_UART_DIVISOR != 0) {
    Register(kLineControl) = kDivisorAccess;
    Register(kDivisorLow) = KBENCH_UART_DIVISOR & 0xFF;
    Register(kDivisorHigh) = KBENCH_UART_DIVISOR >> 8;
  }
  Register(kLineControl) = kEightBits;
  Register(kInterrupts) = 0;
  Register(kFifoControl) = kEnableFifos;
  Register(kModemControl) = kDtrAndRts;  // and neither loopback nor flow control
}

void kbench_uart_put(uint8_t byte) {
  while (!(Register(kLineStatus) & kTransmitEmpty)) {
  }
  Register(kData) = byte;
}

int kbench_uart_get() {
  if (!(Register(kLineStatus) & kDataReady)) return -1;
  return Register(kData) & 0xFF;
}
