#include "cores/coralnpu/parameters.h"

#include "engine/require.h"

namespace coralnpu {

Parameters ParametersOf(const Job& job) {
  Parameters p = {};
#define KBENCH_ROW(section, key, least, most) {#section "." #key, least, most, &p.section##_##key},
  const Parameter wanted[] = {CORALNPU_PARAMETERS(KBENCH_ROW)};
#undef KBENCH_ROW
  TakeParameters(job.parameters, wanted, sizeof(wanted) / sizeof(Parameter));
  Require(__builtin_popcount(p.fetch_row_bytes) == 1, "fetch.row_bytes must be a power of two");
  Require(p.fetch_buffer_entries >= p.fetch_row_bytes / 4, "fetch.buffer_entries must hold a row");
  return p;
}

}  // namespace coralnpu
