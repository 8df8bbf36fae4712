// The decoder of the instructions that all cores share.
#ifndef KBENCH_SIM_ISA_DECODE_H_
#define KBENCH_SIM_ISA_DECODE_H_

#include "isa/instruction.h"

// Which extensions the core has.
struct Isa {
  bool m, f, zbb, zve32x, zve32f;
  uint32_t vlen;
};

// A word that `isa` lacks gives Op::kIllegal.
Instruction Decode(uint32_t word, const Isa& isa);

#endif  // KBENCH_SIM_ISA_DECODE_H_
