// Replaces start.S's value of mtvec, on a core that may round it. It moves no timed code.
#include "platform/trap_ramp.h"

  .section .kbench_last, "ax"
  .globl kbench_trap_vector
  trap_ramp kbench_trap_vector
  tail kbench_trap_entry
