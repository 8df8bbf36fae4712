// A 16550, whose registers are KBENCH_UART_STRIDE bytes wide and as far apart.
#include "platform/uart.h"

namespace {

#if KBENCH_UART_STRIDE == 4
using Word = uint32_t;
#else
using Word = uint8_t;
#endif

constexpr int kData = 0, kFifoControl = 2, kLineControl = 3, kLineStatus = 5;
constexpr int kDivisorLow = 0, kDivisorHigh = 1;
constexpr Word kEnableFifos = 1, kEightBits = 3, kDivisorAccess = 0x80;
constexpr Word kDataReady = 1, kTransmitEmpty = 0x20;

volatile Word& Register(int index) { return kbench::UartRegister<Word>(index * sizeof(Word)); }

}  // namespace

void kbench_uart_init() {
  if (KBENCH_UART_DIVISOR != 0) {
    Register(kLineControl) = kDivisorAccess;
    Register(kDivisorLow) = KBENCH_UART_DIVISOR & 0xFF;
    Register(kDivisorHigh) = KBENCH_UART_DIVISOR >> 8;
  }
  Register(kLineControl) = kEightBits;
  Register(kFifoControl) = kEnableFifos;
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
