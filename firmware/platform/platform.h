// All that a benchmark needs from the machine: a clock, a byte sink and a way to stop.
// One console_*.cc and one halt_*.cc, chosen by the target, implement the last two.
#ifndef KBENCH_PLATFORM_PLATFORM_H_
#define KBENCH_PLATFORM_PLATFORM_H_

#include <stddef.h>
#include <stdint.h>

extern "C" {

// All 64 bits of mcycle.
uint64_t ReadCycles();

// Whether mcycle only counts instructions, as it does on an instruction-set simulator.
bool CountsInstructions();

// The arguments are a0 and a1 as the image found them: see loader_key.h.
void ConsoleInit(uint32_t key, void (*loader)());

// Gives the address of the zero that ends `text`.
const char* ConsoleWrite(const char* text);

// What Halt does on a board that hears its host: it answers `?` by calling the image's
// `ReportAgain`, if it has one and has succeeded, and hands back to the loader when a frame begins.
[[noreturn]] void Linger(int status);

// Called once, after the report. It is for platforms whose host reads the totals from memory.
void PublishTotals(uint32_t iterations, uint64_t cycles);

// Called once, before any constructor.
void HaltInit();

// Ends the run. A status of 0 is success.
[[noreturn]] void Halt(int status);

// What start.S calls on any trap.
[[noreturn]] void OnTrap(uint32_t cause, uint32_t pc, uint32_t value, uint32_t return_address);

}  // extern "C"

#endif  // KBENCH_PLATFORM_PLATFORM_H_
