// What a model of a custom instruction or a device may ask of the simulator, during a call.
// docs/reference/custom-hardware.md describes each.
#ifndef KBENCH_CUSTOM_H_
#define KBENCH_CUSTOM_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// This call takes so many cycles, in place of the target file's `cycles`. The core waits for it.
void kbench_set_cycles(uint64_t cycles);

// The hardware works for so many cycles more, after any work in hand. The core runs on.
void kbench_add_work(uint64_t cycles);

// How many cycles of that work are left.
uint64_t kbench_work_left(void);

// The cycle in which this call began, counted from reset.
uint64_t kbench_now(void);

// The target's memory. Neither takes any cycles.
void kbench_read_memory(uint32_t address, void* into, uint32_t bytes);
void kbench_write_memory(uint32_t address, const void* from, uint32_t bytes);

// Ends the run with an error that gives the reason.
void kbench_fail(const char* reason);

#ifdef __cplusplus
}
#endif

#endif  // KBENCH_CUSTOM_H_
