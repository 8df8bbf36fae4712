// NAME(address, stride, count) gives the counts that a loop takes. The two differ only in the load.
// Each read follows a jump, because Renode gives the count at the start of a block.

.macro timed_loop name, loads
  .globl \name
  .type \name, @function
\name:
  csrr t0, mcycle
1:
  .if \loads
  lw t1, 0(a0)
  .endif
  add t2, t2, t1  // so that the core waits for the value
  add a0, a0, a1
  addi a2, a2, -1
  bnez a2, 1b
  csrr a0, mcycle
  sub a0, a0, t0
  ret
  .size \name, . - \name
.endm

  .text
  timed_loop TimeLoads, 1
  timed_loop TimeEmptyLoop, 0
