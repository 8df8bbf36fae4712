// A UART, for images and for the programs in board/. One uart_*.cc implements it, at
// KBENCH_UART_ADDRESS. A KBENCH_UART_DIVISOR of 0 means that the UART's clock is not known.
#ifndef KBENCH_PLATFORM_UART_H_
#define KBENCH_PLATFORM_UART_H_

#include <stdint.h>

extern "C" {

void kbench_uart_init();
void kbench_uart_put(uint8_t byte);

// The next byte that has arrived, or -1.
int kbench_uart_get();

}  // extern "C"

namespace kbench {

template <typename Word = uint32_t>
volatile Word& UartRegister(uintptr_t offset) {
  return *reinterpret_cast<volatile Word*>(KBENCH_UART_ADDRESS + offset);
}

// A short wait that keeps off the bus. The `slti` does nothing on a core, and lets the virtual
// board sleep until a byte comes.
inline void AwaitUart() {
  asm volatile("slti zero, zero, 0x6B");
  for (int i = 0; i < 64; ++i) asm volatile("");
}

}  // namespace kbench

#endif  // KBENCH_PLATFORM_UART_H_
