// LiteX's UART. Its baud rate is fixed in the bitstream.
#include "platform/uart.h"

using kbench::UartRegister;

namespace {

constexpr uintptr_t kData = 0, kTransmitFull = 4, kReceiveEmpty = 8, kPendingEvents = 0x10;
constexpr uint32_t kReceived = 2;

}  // namespace

void kbench_uart_init() {}

void kbench_uart_put(uint8_t byte) {
  while (UartRegister(kTransmitFull)) {
  }
  UartRegister(kData) = byte;
}

int kbench_uart_get() {
  if (UartRegister(kReceiveEmpty)) return -1;
  const int byte = UartRegister(kData) & 0xFF;
  UartRegister(kPendingEvents) = kReceived;  // this, and not the read, takes it from the FIFO
  return byte;
}
