// Where the count of a job begins, and where its run ends short of a halt.
#ifndef KBENCH_SIM_ENGINE_BOUNDS_H_
#define KBENCH_SIM_ENGINE_BOUNDS_H_

#include "engine/cycles.h"
#include "isa/hart.h"

struct Bounds {
  static constexpr uint32_t kNowhere = 1;  // no instruction has this address

  uint32_t from = kNowhere, until = kNowhere;
  bool stops_when_idle = false;

  // What had run when the pc first got to `from`.
  bool has_begun = false;
  uint64_t skipped_instructions = 0;
  Time skipped_cycles = 0;

  // Whether the loops must ask the next two before they run the instruction at `pc`.
  bool Watches(uint32_t pc, Hart& hart, Memory& memory) const;

  bool BeginsAt(uint32_t pc) const { return pc == from && !has_begun; }
  Stop StopAt(uint32_t pc, Hart& hart, Memory& memory) const;
};

#endif  // KBENCH_SIM_ENGINE_BOUNDS_H_
