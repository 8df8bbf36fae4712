// The word that fills the stack and the arena's guard, so that writes to them show.
#ifndef KBENCH_PLATFORM_STACK_PAINT_H_
#define KBENCH_PLATFORM_STACK_PAINT_H_

#define KBENCH_STACK_PAINT 0x57AC57AC

#endif  // KBENCH_PLATFORM_STACK_PAINT_H_
