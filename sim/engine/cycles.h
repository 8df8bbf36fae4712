// A time is the number of a cycle.
#ifndef KBENCH_SIM_ENGINE_CYCLES_H_
#define KBENCH_SIM_ENGINE_CYCLES_H_

#include <stdint.h>

using Time = uint64_t;

inline Time Later(Time a, Time b) { return a > b ? a : b; }

#endif  // KBENCH_SIM_ENGINE_CYCLES_H_
