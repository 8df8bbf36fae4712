// A UART that the target's `board.source` drives. kbench_board_init has set it up.
#include "platform/board.h"
#include "platform/uart.h"

// cyclesim has no model of this UART. As it loads the image, it writes here where to print.
extern "C" const uintptr_t kbench_stand_in_uart = 0;

namespace {

volatile uint8_t* StandIn() {
  const uintptr_t* word = &kbench_stand_in_uart;
  asm("" : "+r"(word));  // or the compiler takes it to be 0
  return reinterpret_cast<volatile uint8_t*>(*word);
}

}  // namespace

void kbench_uart_init() {}

void kbench_uart_put(uint8_t byte) {
  if (!StandIn()) return kbench_board_put(byte);
  *StandIn() = byte;
}

int kbench_uart_get() {
#ifdef KBENCH_BOARD_HAS_GET
  return StandIn() ? -1 : kbench_board_get();
#else
  return -1;
#endif
}
