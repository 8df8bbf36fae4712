// The word that start.S fills the stack with, so that its high-water mark can be found.
#ifndef KBENCH_PLATFORM_STACK_PAINT_H_
#define KBENCH_PLATFORM_STACK_PAINT_H_

#define KBENCH_STACK_PAINT 0x57AC57AC

#endif  // KBENCH_PLATFORM_STACK_PAINT_H_
