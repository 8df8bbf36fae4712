// Checks a job's parameters against those that its core has.
#ifndef KBENCH_SIM_ENGINE_PARAMETERS_H_
#define KBENCH_SIM_ENGINE_PARAMETERS_H_

#include <stdint.h>

#include "engine/list.h"

struct GivenParameter {
  const char* name;
  uint32_t value;
};

struct Parameter {
  const char* name;      // SECTION.KEY, as in the core's timing.toml
  uint32_t least, most;  // that the model can hold
  uint32_t* value;
};

// Fills in each of `wanted`. Refuses the job if one is missing, unknown or out of its range.
void TakeParameters(const List<GivenParameter>& given, const Parameter* wanted, uint32_t count);

#endif  // KBENCH_SIM_ENGINE_PARAMETERS_H_
