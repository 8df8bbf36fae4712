// For what is never timed. Cycles depend on how kernels and their tables lie in the rows that a
// core fetches, and what comes after them all cannot move them.
#ifndef KBENCH_PLATFORM_LINKED_LAST_H_
#define KBENCH_PLATFORM_LINKED_LAST_H_

#define KBENCH_LINKED_LAST [[gnu::section(".kbench_last")]]
#define KBENCH_CONSTANT_LAST [[gnu::section(".kbench_last_constants")]]

#endif  // KBENCH_PLATFORM_LINKED_LAST_H_
