// Works out a vector instruction's VectorWork, just before it is executed. All that remembers data
// or addresses is here, outside the timing state.
#ifndef KBENCH_SIM_CORES_CORALNPU_VECTOR_SURVEY_H_
#define KBENCH_SIM_CORES_CORALNPU_VECTOR_SURVEY_H_

#include "cores/coralnpu/parameters.h"
#include "cores/coralnpu/vector_operands.h"
#include "cores/coralnpu/vector_rows.h"
#include "cores/coralnpu/vector_work.h"

namespace coralnpu {

class VectorSurvey {
 public:
  VectorSurvey(const Parameters& parameters, const Memory& memory)
      : p_(parameters), rows_(parameters, memory) {}

  // Must see each execution once, in order. What it gives lasts until the next.
  const VectorWork& Of(VectorWord word, const Hart& hart);

 private:
  // What a lane of the divider last divided.
  struct Division {
    uint32_t dividend, divisor;  // magnitudes
    bool is_dividend_negative, is_divisor_negative;

    bool operator==(const Division&) const = default;
  };

  uint32_t DivideCycles(const VectorOperands& in, uint32_t part);
  uint32_t FloatReduceCycles(const VectorOperands& in, uint32_t part) const;

  const Parameters p_;
  VectorRows rows_;
  Division divisions_[kMostRegisterBytes] = {};
  VectorWork work_ = {};
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_VECTOR_SURVEY_H_
