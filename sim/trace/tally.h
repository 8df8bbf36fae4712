// What one run of a block adds to the trace. The tracer counts how often that run recurs, and
// multiplies it out at the end of an interval.
#ifndef KBENCH_SIM_TRACE_TALLY_H_
#define KBENCH_SIM_TRACE_TALLY_H_

#include "engine/cycles.h"
#include "isa/instruction.h"

struct Tally {
  struct Step {
    const Instruction* in;
    uint32_t pc;
    int stall;
    Time cycles;  // since the instruction before
  };

  uint64_t count;
  uint32_t function, size;
  Step* steps;
  // The last `count` runs were at this node of the call tree. Earlier ones are in the tracer's
  // list.
  uint32_t node = 0, first_share = 0;
};

#endif  // KBENCH_SIM_TRACE_TALLY_H_
