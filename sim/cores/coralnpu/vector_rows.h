// Works out the rows that a vector load or store asks for, and which registers each waits for and
// completes.
#ifndef KBENCH_SIM_CORES_CORALNPU_VECTOR_ROWS_H_
#define KBENCH_SIM_CORES_CORALNPU_VECTOR_ROWS_H_

#include "cores/coralnpu/parameters.h"
#include "cores/coralnpu/vector_operands.h"
#include "cores/coralnpu/vector_work.h"

namespace coralnpu {

class VectorRows {
 public:
  VectorRows(const Parameters& parameters, const Memory& memory)
      : p_(parameters), memory_(memory) {}

  // What it gives lasts until the next call.
  const VectorWork& Of(const VectorOperands& in);

 private:
  // All that the work depends on, for an access with no mask and no indices, in one region.
  struct Pattern {
    uint32_t form, vl, vtype, stride, offset_in_row, region;

    bool operator==(const Pattern&) const = default;
  };

  struct Known {
    Pattern pattern;
    VectorWork work;
  };

  class Walk;

  const Region* RegionOf(uint32_t address) const;

  const Parameters p_;
  const Memory& memory_;
  VectorWork work_ = {};

  static constexpr uint32_t kKnownBits = 9;
  Known known_[1 << kKnownBits] = {};  // saves time only
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_VECTOR_ROWS_H_
