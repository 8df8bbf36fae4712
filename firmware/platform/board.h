// What a target's `board.source` may define, in C or C++. kbench includes this in it.
#ifndef KBENCH_PLATFORM_BOARD_H_
#define KBENCH_PLATFORM_BOARD_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Called before the console is used and before any constructor, by the loader and by each image.
void kbench_board_init(void);

// Waits until there is room, and sends the byte.
void kbench_board_put(uint8_t byte);

// The next byte that has arrived, or -1. It must not wait.
int kbench_board_get(void);

// A count that rises, and wraps to 0 after `board.counter_bits` bits.
uint64_t kbench_board_counter(void);

// Called when an image ends; 0 is success. If it returns, the target's `halt` goes on.
void kbench_board_halt(int status);

#ifdef __cplusplus
}
#endif

#endif  // KBENCH_PLATFORM_BOARD_H_
