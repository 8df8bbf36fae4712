// SiFive's UART, as in the FE310 and in Rocket Chip systems.
#include "platform/uart.h"

using kbench::UartRegister;

namespace {

constexpr uintptr_t kTransmit = 0, kReceive = 4, kTransmitControl = 8, kReceiveControl = 0xC;
constexpr uintptr_t kDivisor = 0x18;
constexpr uint32_t kEnable = 1, kNotReady = 1u << 31;

}  // namespace

void kbench_uart_init() {
  if (KBENCH_UART_DIVISOR != 0) UartRegister(kDivisor) = KBENCH_UART_DIVISOR;
  UartRegister(kTransmitControl) = kEnable;
  UartRegister(kReceiveControl) = kEnable;
}

void kbench_uart_put(uint8_t byte) {
  while (UartRegister(kTransmit) & kNotReady) {
  }
  UartRegister(kTransmit) = byte;
}

int kbench_uart_get() {
  const uint32_t word = UartRegister(kReceive);
  return word & kNotReady ? -1 : static_cast<int>(word & 0xFF);
}
