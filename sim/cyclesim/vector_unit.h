// The timing of the vector unit.
#ifndef KBENCH_SIM_VECTOR_UNIT_H_
#define KBENCH_SIM_VECTOR_UNIT_H_

#include "timeline.h"

class VectorUnit {
 public:
  VectorUnit(const Parameters&, uint32_t /*vlen*/) {}

  // The first cycle, from `earliest` on, in which the scalar core can hand `word` over.
  Time Accepts(uint32_t /*word*/, Time earliest) const { return earliest; }

  // Takes an instruction that was dispatched at `time`. Gives when the scalar core has its result.
  Time Issue(uint32_t /*word*/, const VectorEffect&, Time time, LoadStoreUnit&) { return time + 1; }
};

#endif  // KBENCH_SIM_VECTOR_UNIT_H_
