// What relay.c needs around it to be a whole program.
#include "platform/board_hooks.h"
#include "platform/uart.h"

extern "C" {

void kbench_relay(int run_at_once);

void kbench_relay_idle() { kbench::AwaitUart(); }

void ResidentMain(int run_at_once) {
  BoardInit();
  kbench_uart_init();
  kbench_relay(run_at_once);
}

}  // extern "C"
