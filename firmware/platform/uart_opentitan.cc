// OpenTitan's UART, which Matcha and the Coral NPU's FPGA system have.
#include "platform/uart.h"

using kbench::UartRegister;

namespace {

constexpr uintptr_t kControl = 0x10, kStatus = 0x14, kReceive = 0x18, kTransmit = 0x1C;
constexpr uint32_t kEnableBoth = 3;
constexpr uint32_t kTransmitFull = 1 << 0, kReceiveEmpty = 1 << 5;

}  // namespace

void kbench_uart_init() {
  constexpr uint32_t kRate = uint32_t{KBENCH_UART_DIVISOR} << 16;
  UartRegister(kControl) = (kRate ? kRate : UartRegister(kControl)) | kEnableBoth;
}

void kbench_uart_put(uint8_t byte) {
  while (UartRegister(kStatus) & kTransmitFull) {
  }
  UartRegister(kTransmit) = byte;
}

int kbench_uart_get() {
  if (UartRegister(kStatus) & kReceiveEmpty) return -1;
  return UartRegister(kReceive) & 0xFF;
}
