// The ways into the resident loader, and out of it to an image.
#include "platform/loader_key.h"
#include "platform/trap_ramp.h"

  .section .text.kbench_start, "ax"
  .globl kbench_start, kbench_start_and_run
kbench_start:
  li a0, 0
  j 1f
kbench_start_and_run:  // the image that is in memory
  li a0, 1
1:
  la t0, __bss_start
  la t1, __bss_end
2:
  sw zero, 0(t0)
  addi t0, t0, 4
  bltu t0, t1, 2b
  jal take_over
  call ResidentMain

take_over:
  la sp, __stack_end
#ifdef KBENCH_SAME_CORE
  la t0, trapped
  csrw mtvec, t0
#endif
  ret

#ifdef KBENCH_SAME_CORE
  trap_ramp trapped
  li a0, 1
  j 1f
handed_back:
  li a0, 0
1:
  jal take_over
  call kbench_relay_resume

  .globl kbench_enter_image
kbench_enter_image:
#ifdef __riscv_zifencei
  fence.i
#endif
  mv t0, a0
  li a0, KBENCH_LOADER_KEY
  la a1, handed_back
  jr t0
#endif
