// A resident loader starts an image with this in a0, and in a1 the address to hand back to.
#ifndef KBENCH_PLATFORM_LOADER_KEY_H_
#define KBENCH_PLATFORM_LOADER_KEY_H_

#define KBENCH_LOADER_KEY 0x6B4C4452

#endif  // KBENCH_PLATFORM_LOADER_KEY_H_
