// The decoder of the instructions that all cores share.
#ifndef KBENCH_SIM_ISA_DECODE_H_
#define KBENCH_SIM_ISA_DECODE_H_

#include "isa/instruction.h"

// Which extensions the core has.
struct Isa {
  bool m, f, zbb, zve32x, zve32f;
  uint32_t vlen;
  bool zmmul, zaamo, zalrsc, zca, zcf;  // the parts of M, A and C; `m` alone has multiplies too
  uint32_t user_opcodes;                // bit n: the opcode 4n + 3 is an Op::kUser, of the R type
};

// A word that `isa` lacks gives Op::kIllegal. Of a compressed one, only the low half is read.
Instruction Decode(uint32_t word, const Isa& isa);

#endif  // KBENCH_SIM_ISA_DECODE_H_
