// A basic block, as the block loop runs it: instructions of one region that follow each other, of
// which only the last may jump or be rare.
#ifndef KBENCH_SIM_ENGINE_BLOCK_H_
#define KBENCH_SIM_ENGINE_BLOCK_H_

#include "engine/memory.h"
#include "isa/instruction.h"

// What an action does, unless it executes the Op of that number.
enum Chore : uint8_t {
  kPush = 249,   // adds a negative constant to the stack pointer
  kMoveStack,    // any other arithmetic that may lower it
  kFetchLine,    // asks the core's instruction cache
  kRare,         // executes a rare instruction, which ends the block
  kFallThrough,  // ends a block whose last instruction does not
  kLeave,        // the only action of an empty block: the next instruction is the plain loop's
};

struct Action {
  const void* handler;  // a label in the block loop
  uint8_t rd, rs1, rs2;
  uint8_t index;       // of its instruction in the block
  uint32_t immediate;  // with the pc added, if it is relative to that

  // A load or store tries the region that it found last, and keeps its address for Step.
  const Region* region;
  uint32_t address;

  uint8_t kind;  // an Op or a Chore
  bool is_signed;
  uint8_t access_bytes;
};

struct Block {
  static constexpr uint32_t kMaxInstructions = 64;

  struct Member {
    const Instruction* in;  // in the decode cache
    uint32_t pc;
  };

  uint32_t pc, end_pc, size;
  const Region* code;
  Member* members;
  Action* actions;

  const Member& last() const { return members[size - 1]; }
};

// How many bytes a plain load or store moves. Any other instruction gives 0.
constexpr uint8_t AccessBytes(Op op) {
  using enum Op;
  switch (op) {
    case kLb:
    case kLbu:
    case kSb: return 1;
    case kLh:
    case kLhu:
    case kSh: return 2;
    case kLw:
    case kFlw:
    case kSw:
    case kFsw: return 4;
    default: return 0;
  }
}

constexpr bool IsStore(Op op) {
  return op == Op::kSb || op == Op::kSh || op == Op::kSw || op == Op::kFsw;
}

inline bool IsBranchOrJump(const Instruction& in) {
  return Op::kJal <= in.op && in.op <= Op::kBgeu;
}

// All but integer and float arithmetic other than divides, jumps, branches and plain accesses.
inline bool IsRare(const Instruction& in) {
  if (in.op_class == OpClass::kDivide || in.op_class == OpClass::kFloatDivide) return true;
  return in.op != Op::kFloat && (in.op < Op::kLui || in.op > Op::kRev8);
}

// fence.i, a CSR instruction or the user's, which are neighbours so that one test finds them.
constexpr bool HasWorkAfterStep(Op op) { return op >= Op::kFenceI && op <= Op::kUser; }

inline bool AddsToStackPointer(const Instruction& in) {
  return in.op == Op::kAddi && in.rd == kStackPointer && in.rs1 == kStackPointer;
}

// Not lui or auipc, which leave half an address there.
inline bool MayLowerStack(const Instruction& in) {
  if (in.rd != kStackPointer || in.op < Op::kAddi || in.op > Op::kAnd) return false;
  return !AddsToStackPointer(in) || in.immediate < 0;
}

inline uint8_t ActionKind(const Instruction& in) {
  if (IsRare(in)) return kRare;
  if (MayLowerStack(in)) return AddsToStackPointer(in) ? kPush : kMoveStack;
  return static_cast<uint8_t>(in.op);
}

#endif  // KBENCH_SIM_ENGINE_BLOCK_H_
