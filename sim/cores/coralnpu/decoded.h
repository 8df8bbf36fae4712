// An instruction as the fetch unit and the scoreboard see it.
#ifndef KBENCH_SIM_CORES_CORALNPU_DECODED_H_
#define KBENCH_SIM_CORES_CORALNPU_DECODED_H_

#include "engine/memory.h"
#include "isa/decode.h"

namespace coralnpu {

// The scoreboard's slots. An integer register has two: when its value can be bypassed, and when it
// can be read from the register file, which is what an address or stored data needs.
constexpr uint8_t kFiledSlots = 32;
constexpr uint8_t kFloatSlots = 64;
constexpr uint8_t kNoSource = 96;  // always ready
constexpr uint8_t kNoResult = 97;  // written and never read; so is the slot kFiledSlots above it
constexpr int kSlots = 130;

// What the fetch unit takes from a row: from where it enters, to the end or a predicted jump.
struct Row {
  uint8_t supply : 7;  // instructions
  bool ends_in_jump : 1;
};

struct Decoded : Instruction {
  uint8_t source_slots[3];
  uint8_t result_slot;
  uint8_t awaited_slot;     // `result_slot`, or kNoSource
  bool is_predicted_taken;  // a jal, or a branch backwards
  Row row;                  // if the fetch enters it here
  Row rows_predicted[8];    // those that it fetches next, for an instruction that can flush
};

Decoded DecodeAt(const Region& code, uint32_t pc, const Isa& isa, uint32_t row_bytes);

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_DECODED_H_
