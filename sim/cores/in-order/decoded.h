// An instruction, with what the pipeline needs to know of it.
#ifndef KBENCH_SIM_CORES_IN_ORDER_DECODED_H_
#define KBENCH_SIM_CORES_IN_ORDER_DECODED_H_

#include "cores/in-order/parameters.h"
#include "cores/in-order/stall.h"
#include "engine/block.h"

namespace in_order {

// Decode, execute, memory and write-back: while a branch is in each, a wrong path may be fetched.
constexpr uint32_t kStages = 4;

struct Decoded : Instruction {
  uint8_t reads[2];     // integer registers, or 0
  uint8_t writes;       // likewise
  uint8_t use_penalty;  // of its result
  Stall use_stall;      // of an instruction that waits for that
  Stall busy_stall;     // of one that waits for its stage
  bool is_shift;
  // A compressed instruction follows in its last word. While it is being fetched, the fetch stage
  // keeps that word, and takes no new address.
  bool keeps_word;
  bool has_side_effect;    // it may yet trap or jump, so no custom instruction may start behind it
  bool is_guessed_taken;   // by all but the dynamic predictor
  uint16_t memory_cycles;  // in that stage

  // For a branch or jump, by whether it is predicted to be taken and by the stage that it is in:
  // how far from it the instruction cache is then looked up, or 0.
  int32_t strays[2][kStages];
};

class Decoder {
 public:
  Decoder(const Parameters& parameters, const Isa& isa) : parameters_(parameters), isa_(isa) {}

  Decoded Whole(const Region& code, uint32_t pc) const;

  // With no strays. Outside the region it is illegal.
  Decoded Alone(const Region& code, uint32_t pc) const;

 private:
  void FindStrays(const Region& code, uint32_t pc, bool is_guessed_taken, Decoded& in) const;

  const Parameters& parameters_;
  const Isa isa_;
};

// Whether it lies in two words, so that fetching it after a jump takes a cycle more.
inline bool Straddles(const Instruction& in, uint32_t pc) { return pc % 4 + in.length > 4; }

}  // namespace in_order

#endif  // KBENCH_SIM_CORES_IN_ORDER_DECODED_H_
