// Where the measured revision departs from the specification. kbench's target/cores/ has a
// sentence for each name.
#ifndef KBENCH_SIM_CORES_CORALNPU_ERRATA_H_
#define KBENCH_SIM_CORES_CORALNPU_ERRATA_H_

#include "isa/hart.h"

namespace coralnpu {

void NoteAnyErratum(const Instruction& in, uint32_t pc, Hart& hart);

// For a vector or CSR instruction that is about to be executed. While vill is set, vl is 0.
[[gnu::always_inline]] inline void NoteErrata(const Instruction& in, uint32_t pc, Hart& hart) {
  if (hart.vl == 0 || in.result.exists()) NoteAnyErratum(in, pc, hart);
}

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_ERRATA_H_
