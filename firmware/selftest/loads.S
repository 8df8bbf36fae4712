// NAME(address, stride, count) gives the counts that a loop takes. The two differ only in the load.
// Each read follows a jump, because Renode gives the count at the start of a block.

.macro timed_loop name, loads
  .globl \name
  .type \name, @function
\name:
#ifdef KBENCH_COUNTER_BITS  // the board's own counter
  addi sp, sp, -16
  sw ra, 12(sp)
  sw a0, 0(sp)
  sw a1, 4(sp)
  sw a2, 8(sp)
  call ReadCycles
  mv t0, a0
  lw a0, 0(sp)
  lw a1, 4(sp)
  lw a2, 8(sp)
  sw t0, 0(sp)
#else
  csrr t0, mcycle
#endif
1:
  .if \loads
  lw t1, 0(a0)
  .endif
  add t2, t2, t1  // so that the core waits for the value
  add a0, a0, a1
  addi a2, a2, -1
  bnez a2, 1b
#ifdef KBENCH_COUNTER_BITS
  call ReadCycles
  lw t0, 0(sp)
  lw ra, 12(sp)
  addi sp, sp, 16
#else
  csrr a0, mcycle
#endif
  sub a0, a0, t0
  ret
  .size \name, . - \name
.endm

  .text
  timed_loop TimeLoads, 1
  timed_loop TimeEmptyLoop, 0
