// A decoded instruction: what it does and which registers it uses, with nothing of any pipeline.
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
  kLoadReserved, kStoreConditional, kAmo,  // the first is in the class of loads, the others stores
  kFence, kFenceI, kCsr,
  kUser,  // one that a model of the user's executes; see engine/custom_hardware.h
  kEcall, kEbreak, kMpause, kFloat, kVector,
  kCustom,  // a core's own, which that core decodes and executes
};

enum class OpClass : uint8_t {
  kAlu, kMultiply, kLoad, kStore, kBranch, kJump, kJumpRegister, kDivide, kCsr, kFence,
  kFloat, kFloatConvert, kFloatDivide, kFloatLoad, kFloatStore, kVector,
};
// clang-format on

enum class RegisterFile : uint8_t { kNone, kInteger, kFloat };
enum class Role : uint8_t { kResult, kSource, kAddress, kStoredData };

struct Operand {
  RegisterFile file : 4;
  Role role : 4;
  uint8_t number;

  bool exists() const { return file != RegisterFile::kNone; }
};

// The register that takes a result for x0, so that execution need not test for it.
constexpr uint8_t kDiscard = 32;
constexpr uint8_t kStackPointer = 2;

struct Instruction {
  Op op;
  OpClass op_class;
  uint8_t length;        // in bytes; 2 if it is compressed, and `word` is then what it stands for
  uint8_t rd, rs1, rs2;  // the word's fields, for execution, even if unused; rd may be kDiscard
  bool is_watched;       // the decode cache sets it; see engine/bounds.h
  int32_t immediate;
  uint32_t word;  // CSR, float, vector and custom instructions are executed from this

  // Vector registers are not listed, since how many an instruction uses depends on vtype.
  Operand result;
  Operand sources[3];
};

#endif  // KBENCH_SIM_ISA_INSTRUCTION_H_
