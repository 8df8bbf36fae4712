// What a core with CSRs of its own needs of the shared ones.
#ifndef KBENCH_SIM_ISA_CSR_H_
#define KBENCH_SIM_ISA_CSR_H_

#include "isa/hart.h"

uint32_t Misa(const Isa& isa);

// Executes the CSR instruction `word` on `value`, of which only the `writable` bits can change.
Stop ExecuteCsrOn(uint32_t& value, uint32_t writable, Hart& hart, uint32_t word);

#endif  // KBENCH_SIM_ISA_CSR_H_
