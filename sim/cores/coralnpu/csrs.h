// The CSRs in which Coral NPU differs from the shared ones of isa/csr.cc.
#ifndef KBENCH_SIM_CORES_CORALNPU_CSRS_H_
#define KBENCH_SIM_CORES_CORALNPU_CSRS_H_

#include "isa/hart.h"

namespace coralnpu {

class OwnCsrs {
 public:
  explicit OwnCsrs(const Isa& isa);

  // For a CSR instruction: kCustom if Execute is to have it, kIllegal if the core lacks the CSR.
  static Op OpOf(uint32_t word);

  Stop Execute(Hart& hart, uint32_t word);

 private:
  static constexpr int kCount = 27;
  uint32_t values_[kCount];
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_CSRS_H_
