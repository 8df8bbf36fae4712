// The compressed instructions: Zca, and Zcf.
#ifndef KBENCH_SIM_ISA_COMPRESSED_H_
#define KBENCH_SIM_ISA_COMPRESSED_H_

#include "isa/decode.h"

// The 32-bit instruction that `half` stands for. If it is reserved or `isa` lacks it, 0.
uint32_t Expand(uint16_t half, const Isa& isa);

#endif  // KBENCH_SIM_ISA_COMPRESSED_H_
