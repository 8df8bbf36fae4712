// CallGuarded(context, function, trap): a trap in function(context) fills `trap` and returns.
// Calls do not nest.
#include "platform/trap_ramp.h"

.macro each_saved operation
  .set offset, 0
  .irp register, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, a2, t0
  \operation \register, offset(sp)
  .set offset, offset + 4
  .endr
.endm

  .text
  .globl CallGuarded
  .type CallGuarded, @function
CallGuarded:
  addi sp, sp, -64
  la t0, caught
  csrrw t0, mtvec, t0
  each_saved sw
  sw sp, guarded_sp, t0
  jalr a1
  each_saved lw
  j leave

// It leaves by a jump, since mret would put Kelvin in user mode.
  trap_ramp caught
  lw sp, guarded_sp
  each_saved lw
  li t1, 1
  sw t1, 0(a2)
  csrr t1, mcause
  sw t1, 4(a2)
  csrr t1, mepc
  sw t1, 8(a2)
leave:
  csrw mtvec, t0
  addi sp, sp, 64
  ret
  .size CallGuarded, . - CallGuarded

  .bss
  .balign 4
guarded_sp:
  .zero 4
