// OpenTitan's UART, which Matcha and the Coral NPU's FPGA system have.
#include "platform/uart.h"

using kbench::UartRegister;

namespace {

constexpr uintptr_t kControl = 0x10, kStatus = 0x14, kReceive = 0x18, kTransmit = 0x1C;
constexpr uint32_t kEnableBoth = 3;
constexpr uint32_t kTransmitFull = 1 << 0, kReceiveEmpty = 1 << 5;

// Gives 0 if the load faults, as it does where a bitstream has nothing at that address.
uint32_t LoadOrZero(uintptr_t address) {
  uint32_t word, handler;
  asm volatile(
      "la %1, 1f\n"
      "csrrw %1, mtvec, %1\n"
      "lw %0, 0(%2)\n"
      "fence\n"
      "j 2f\n"
      ".balign 4\n"
      "1: li %0, 0\n"
      "2: csrw mtvec, %1"
      : "=&r"(word), "=&r"(handler)
      : "r"(address)
      : "memory");
  return word;
}

// For the clock that the bitstream publishes, or 0 if it has none that can make the baud rate.
uint32_t PublishedDivisor() {
  if (!KBENCH_CLOCK_TABLE || LoadOrZero(KBENCH_CLOCK_TABLE) != KBENCH_CLOCK_TABLE_MAGIC) return 0;
  const uint32_t megahertz = LoadOrZero(KBENCH_CLOCK_TABLE + 4);
  uint32_t rest = KBENCH_UART_DIVISOR_AT_1_MHZ, divisor = 0;
  if (rest >> 16 >= megahertz) return 0;
  for (int bit = 15; bit >= 0; --bit) {  // the self-test and the loader may have no division
    if (rest >> bit < megahertz) continue;
    rest -= megahertz << bit;
    divisor |= 1u << bit;
  }
  return divisor;
}

}  // namespace

// With a divisor of 0, as after a reset, nothing is sent, and a full FIFO would hang the core.
void kbench_uart_init() {
  uint32_t control = uint32_t{KBENCH_UART_DIVISOR} << 16;
  if (!control) control = PublishedDivisor() << 16;
  if (!control) control = UartRegister(kControl);
  if (!(control >> 16)) control |= uint32_t{KBENCH_UART_GUESS} << 16;
  UartRegister(kControl) = control | kEnableBoth;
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
