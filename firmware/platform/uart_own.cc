// A UART that the target's `board.source` drives. kbench_board_init has set it up.
#include "platform/board.h"
#include "platform/uart.h"

void kbench_uart_init() {}

void kbench_uart_put(uint8_t byte) { kbench_board_put(byte); }

int kbench_uart_get() {
#ifdef KBENCH_BOARD_HAS_GET
  return kbench_board_get();
#else
  return -1;
#endif
}
