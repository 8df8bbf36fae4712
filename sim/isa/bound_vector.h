// A vector instruction that has been decoded and checked, so that it can run again without either.
#ifndef KBENCH_SIM_ISA_BOUND_VECTOR_H_
#define KBENCH_SIM_ISA_BOUND_VECTOR_H_

#include "isa/hart.h"

// It starts as zeros, may be copied, and serves one hart. It remembers the word and the mode that
// it was bound to, and is bound again if they differ, so its keeper never has to forget it.
struct BoundVector {
  using Handler = Stop (*)(const BoundVector& bound, Hart& hart, Memory& memory);

  uint32_t word;
  uint32_t mode, mode_mask;  // the mask has the bits of the mode that mattered
  uint32_t constant;         // the handler's own
  Handler handler;
  uint8_t* d;            // the register that the vd field names
  const uint8_t *a, *b;  // and vs2 and vs1, which may be scalars or immediates
};

// All the state that decides whether an instruction is legal, and which loop runs it.
inline uint32_t VectorModeOf(const Hart& hart) {
  return hart.vtype | hart.vstart << 8 | hart.frm << 24;
}

void BindVector(BoundVector& bound, Hart& hart, uint32_t word);

// Sets hart.vector_effect, and leaves the pc to the caller.
[[gnu::always_inline]] inline Stop ExecuteVector(Hart& hart, Memory& memory, uint32_t word,
                                                 BoundVector& bound) {
  if (bound.word != word || (VectorModeOf(hart) & bound.mode_mask) != bound.mode) [[unlikely]]
    BindVector(bound, hart, word);
  hart.vector_effect.access_count = 0;
  return bound.handler(bound, hart, memory);
}

// The one that is kept for the instruction at `pc`. Addresses that share one only cost time.
inline BoundVector& BoundVectorAt(uint32_t pc) {
  constexpr uint32_t kKept = 4096;
  static BoundVector kept[kKept];
  return kept[pc / 4 % kKept];
}

#endif  // KBENCH_SIM_ISA_BOUND_VECTOR_H_
