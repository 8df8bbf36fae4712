// An instruction, decoded once. Execution reads `op`; timing reads `unit` and the register slots.
#ifndef KBENCH_SIM_ISA_INSTRUCTION_H_
#define KBENCH_SIM_ISA_INSTRUCTION_H_

#include <stdint.h>

// clang-format off
enum class Op : uint8_t {
  kUndecoded, kIllegal,
  kLui, kAuipc, kJal, kJalr, kBeq, kBne, kBlt, kBge, kBltu, kBgeu,
  kLb, kLh, kLw, kLbu, kLhu, kSb, kSh, kSw, kFlw, kFsw,
  kAddi, kSlti, kSltiu, kXori, kOri, kAndi, kSlli, kSrli, kSrai,
  kAdd, kSub, kSll, kSlt, kSltu, kXor, kSrl, kSra, kOr, kAnd,
  kMul, kMulh, kMulhsu, kMulhu, kDiv, kDivu, kRem, kRemu,
  kAndn, kOrn, kXnor, kClz, kCtz, kCpop, kMax, kMaxu, kMin, kMinu,
  kSextB, kSextH, kZextH, kRol, kRor, kRori, kOrcB, kRev8,
  kFence, kFenceI, kCsr, kEcall, kEbreak, kMpause, kFloat, kVector,
};

enum class Unit : uint8_t {
  kAlu, kMultiply, kLoad, kStore, kBranch, kJump, kJumpRegister, kDivide, kCsr, kFence,
  kFloat, kFloatConvert, kFloatDivide, kFloatLoad, kFloatStore, kVector,
};
// clang-format on

constexpr int kUnits = static_cast<int>(Unit::kVector) + 1;

// The scoreboard's slots. An integer register has two: when its value can be bypassed, and when it
// can be read from the register file, which is what an address or stored data needs.
constexpr uint8_t kFiledSlots = 32;
constexpr uint8_t kFloatSlots = 64;
constexpr uint8_t kNoSource = 96;  // always ready
constexpr uint8_t kNoResult = 97;  // written and never read; so is the slot kFiledSlots above it
constexpr int kSlots = 130;

struct Instruction {
  Op op;
  uint8_t rd, rs1, rs2;  // for execution, a result for x0 goes to the register kDiscard
  int32_t immediate;     // for a CSR, float or vector instruction, the whole word
  Unit unit;
  uint8_t sources[3];
  uint8_t result;
  uint8_t awaited_result;   // `result`, or kNoSource
  bool is_predicted_taken;  // a jal, or a branch backwards
  uint8_t row_supply;       // how many instructions the fetch takes if it enters the row here
};

constexpr uint8_t kDiscard = 32;

// Which extensions the core has.
struct Isa {
  bool m, f, zbb, zve32x;
  uint32_t vlen;
};

// Leaves `row_supply` to the caller, which knows the neighbours.
Instruction Decode(uint32_t word, const Isa& isa);

#endif  // KBENCH_SIM_ISA_INSTRUCTION_H_
