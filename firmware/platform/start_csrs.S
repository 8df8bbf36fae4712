// For a target with `start_csr` tables. start.S calls it before any constructor.
// KBENCH_START_CSRS lists each CSR's number and then its bits.
#include "platform/trap_ramp.h"

  .macro set_bits number, bits, more:vararg
  li t0, \bits
  csrs \number, t0
  .ifnb \more
  set_bits \more
  .endif
  .endm

  .section .kbench_last, "ax"
  .balign 4
  .globl kbench_set_start_csrs
  .type kbench_set_start_csrs, @function
kbench_set_start_csrs:
  la t0, pass_over  // the same image runs on simulators that lack the CSR
  csrw mtvec, t0
  set_bits KBENCH_START_CSRS
  la t0, kbench_trap_vector
  csrw mtvec, t0
  ret
  .size kbench_set_start_csrs, . - kbench_set_start_csrs

  trap_ramp pass_over
  csrr t0, mepc
  addi t0, t0, 4
  csrw mepc, t0
  mret

  .section .init_array.00000, "aw", @init_array
  .balign 4
  .word kbench_set_start_csrs
