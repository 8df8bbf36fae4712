// Calls the user's set-up and halt, and is nothing in an image whose target supplies neither.
#ifndef KBENCH_PLATFORM_BOARD_HOOKS_H_
#define KBENCH_PLATFORM_BOARD_HOOKS_H_

#include "platform/board.h"

[[gnu::always_inline]] inline void BoardInit() {
#ifdef KBENCH_BOARD_HAS_INIT
  kbench_board_init();
#endif
}

[[gnu::always_inline]] inline void BoardHalt([[maybe_unused]] int status) {
#ifdef KBENCH_BOARD_HAS_HALT
  static bool is_halting;  // a trap in the user's function ends here again
  if (is_halting) return;
  is_halting = true;
  kbench_board_halt(status);
#endif
}

#endif  // KBENCH_PLATFORM_BOARD_HOOKS_H_
