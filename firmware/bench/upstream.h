// What scripts and host programs expect of upstream's Kelvin benchmark.
// Only the images of the kelvin_benchmark_* macros have it.
#ifndef KBENCH_BENCH_UPSTREAM_H_
#define KBENCH_BENCH_UPSTREAM_H_

#include <stdint.h>

namespace kbench::upstream {

// Called before set-up, where the wall time begins.
void Start();

// Flips the word of the output header that upstream's host copies to a GPIO pin.
void MarkInference();

// These two enclose kbench's report, as upstream's lines enclose its profile.
void PrintBegin(const char* name);
void PrintTotals(const uint64_t* samples, uint32_t count);

}  // namespace kbench::upstream

#endif  // KBENCH_BENCH_UPSTREAM_H_
