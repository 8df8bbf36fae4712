// Reset, traps and the cycle counter. Symbols that begin with two underscores come from link.ld.
#include "platform/stack_paint.h"

  .section .text.kbench_start, "ax"
  .globl kbench_start
  .type kbench_start, @function
kbench_start:  // not _start, which a C library may bring
  .option push
  .option norelax
  la gp, __global_pointer$
  .option pop
  mv s0, a0
  mv s1, a1
  la sp, __stack_end
  la tp, __thread_pointer
  la t0, kbench_trap_vector
  csrw mtvec, t0
#if defined(__riscv_flen) || defined(__riscv_vector)
  li t0, 0x6600  // mstatus.FS and mstatus.VS: switch the float and vector units on
  csrs mstatus, t0
#endif

  la a0, __data_start
  la a1, __data_copy_end
  lw a2, __data_source
1:
  bgeu a0, a1, 2f
  lw t0, 0(a2)
  sw t0, 0(a0)
  addi a0, a0, 4
  addi a2, a2, 4
  j 1b
2:
  la a0, __bss_start
  la a1, __bss_end
  li a2, 0
  jal fill_words
  la a0, __stack_start
  la a1, __stack_end
  li a2, KBENCH_STACK_PAINT
  jal fill_words

  call HaltInit
  mv a0, s0
  mv a1, s1
  call ConsoleInit
  la s0, __init_array_start
  la s1, __init_array_end
3:
  bgeu s0, s1, 4f
  lw t0, 0(s0)
  jalr t0
  addi s0, s0, 4
  j 3b
4:
  call BenchmarkMain
  call Halt
  .size kbench_start, . - kbench_start

// Stores a2 in every word from a0 up to a1, both multiples of 16.
fill_words:
  bgeu a0, a1, 2f
1:
  sw a2, 0(a0)
  sw a2, 4(a0)
  sw a2, 8(a0)
  sw a2, 12(a0)
  addi a0, a0, 16
  bltu a0, a1, 1b
2:
  ret

  .balign 4
  .globl kbench_trap_entry
  .weak kbench_trap_vector  // trap_vector.S has another
kbench_trap_vector:
kbench_trap_entry:
  csrr a0, mcause
  csrr a1, mepc
  csrr a2, mtval
  mv a3, ra
  la sp, __stack_end  // the stack may be what broke
  call OnTrap

// Reads high, low, high, and again if the low word carried in between.
// As a function of its own it costs the same everywhere, and no work can be moved across it.
  .text
  .weak ReadCycles  // counter_own.cc has another of this and the next
  .type ReadCycles, @function
ReadCycles:
#ifdef KBENCH_DRAINS_SIMD
  // Neither mcycle nor fence waits for Kelvin's SIMD unit, but a load queues behind its stores.
  lw a1, 0(sp)
  mv a0, a1
#endif
  csrr a1, mcycleh
  csrr a0, mcycle
  csrr t0, mcycleh
  bne a1, t0, ReadCycles
  ret
  .size ReadCycles, . - ReadCycles

// Times a loop that no pipeline runs at exactly one instruction a cycle. Each read follows a jump,
// because Renode gives the count at the start of a block.
  .weak CountsInstructions
  .type CountsInstructions, @function
CountsInstructions:
  li t1, 32
  j 1f
1:
  csrr t0, mcycle
2:
#ifdef __riscv_div
  divu t2, sp, t1
#else
  lw t2, -4(sp)
#endif
  addi t1, t1, -1
  bnez t1, 2b
  csrr a0, mcycle
  sub a0, a0, t0
  addi a0, a0, -(1 + 3 * 32)
  seqz a0, a0
  ret
  .size CountsInstructions, . - CountsInstructions
