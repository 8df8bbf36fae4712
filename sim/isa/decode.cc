#include "isa/decode.h"

#include "isa/compressed.h"

namespace {

using enum Op;

struct Fields {
  explicit Fields(uint32_t bits) : word(bits) {}

  const uint32_t word;
  const uint8_t rd = word >> 7 & 31, rs1 = word >> 15 & 31, rs2 = word >> 20 & 31;
  const uint32_t funct3 = word >> 12 & 7, funct7 = word >> 25;
  const int32_t i = static_cast<int32_t>(word) >> 20;
  const int32_t s = (i & ~31) | rd;
  const int32_t b = (s & ~0x801) | (s & 1) << 11;
  const int32_t j = (i & ~0xFF801) | (i & 1) << 11 | static_cast<int32_t>(word & 0xFF000);
};

constexpr Operand kAbsent = {};

Operand X(uint8_t number, Role role = Role::kSource) {
  return {RegisterFile::kInteger, role, number};
}
Operand F(uint8_t number, Role role = Role::kSource) {
  return {RegisterFile::kFloat, role, number};
}

Instruction Make(const Fields& f, Op op, OpClass op_class, int32_t immediate, Operand result,
                 Operand first = kAbsent, Operand second = kAbsent, Operand third = kAbsent) {
  const uint8_t rd = f.rd || result.file == RegisterFile::kFloat ? f.rd : kDiscard;
  result.role = Role::kResult;
  return {op,     op_class, sizeof(f.word),        rd, f.rs1, f.rs2, false, immediate,
          f.word, result,   {first, second, third}};
}

Op RegisterOp(const Fields& f, const Isa& isa) {
  constexpr Op kBase[] = {kAdd, kSll, kSlt, kSltu, kXor, kSrl, kOr, kAnd};
  constexpr Op kMultiply[] = {kMul, kMulh, kMulhsu, kMulhu, kDiv, kDivu, kRem, kRemu};
  if (f.funct7 == 0) return kBase[f.funct3];
  if (f.funct7 == 1) return isa.m || (isa.zmmul && f.funct3 < 4) ? kMultiply[f.funct3] : kIllegal;
  const uint32_t code = f.funct7 << 4 | f.funct3;
  if (code == 0x200) return kSub;
  if (code == 0x205) return kSra;
  switch (isa.zbb ? code : 0) {
    case 0x207: return kAndn;
    case 0x206: return kOrn;
    case 0x204: return kXnor;
    case 0x054: return kMin;
    case 0x055: return kMinu;
    case 0x056: return kMax;
    case 0x057: return kMaxu;
    case 0x301: return kRol;
    case 0x305: return kRor;
    case 0x044: return f.rs2 == 0 ? kZextH : kIllegal;
    default: return kIllegal;
  }
}

Op ImmediateOp(const Fields& f, const Isa& isa) {
  constexpr Op kBase[] = {kAddi, kSlli, kSlti, kSltiu, kXori, kSrli, kOri, kAndi};
  if ((f.funct3 & 3) != 1 || f.funct7 == 0) return kBase[f.funct3];
  if (f.funct3 == 5 && f.funct7 == 0x20) return kSrai;
  if (isa.zbb && f.funct3 == 5 && f.funct7 == 0x30) return kRori;
  switch (isa.zbb ? (f.word >> 20) << 4 | f.funct3 : 0) {
    case 0x6001: return kClz;
    case 0x6011: return kCtz;
    case 0x6021: return kCpop;
    case 0x6041: return kSextB;
    case 0x6051: return kSextH;
    case 0x2875: return kOrcB;
    case 0x6985: return kRev8;
    default: return kIllegal;
  }
}

// Only the class and the operands. Execution decodes the rest, and refuses what is reserved.
Instruction DecodeFloat(const Fields& f) {
  const Operand fd = F(f.rd), fs1 = F(f.rs1), fs2 = F(f.rs2);
  if ((f.word & 0x7F) != 0x53) {
    return Make(f, kFloat, OpClass::kFloat, 0, fd, fs1, fs2, F(f.word >> 27));
  }
  switch (f.funct7) {
    case 0x0C: return Make(f, kFloat, OpClass::kFloatDivide, 0, fd, fs1, fs2);
    case 0x2C: return Make(f, kFloat, OpClass::kFloatDivide, 0, fd, fs1);
    case 0x50: return Make(f, kFloat, OpClass::kFloat, 0, X(f.rd), fs1, fs2);
    case 0x60: return Make(f, kFloat, OpClass::kFloatConvert, 0, X(f.rd), fs1);
    case 0x68: return Make(f, kFloat, OpClass::kFloatConvert, 0, fd, X(f.rs1));
    case 0x70: return Make(f, kFloat, OpClass::kFloat, 0, X(f.rd), fs1);
    case 0x78: return Make(f, kFloat, OpClass::kFloat, 0, fd, X(f.rs1));
    default: return Make(f, kFloat, OpClass::kFloat, 0, fd, fs1, fs2);
  }
}

Instruction DecodeVector(const Fields& f) {
  if ((f.word & 0x7F) != 0x57) {
    const Operand stride = (f.word >> 26 & 3) == 2 ? X(f.rs2) : kAbsent;
    return Make(f, kVector, OpClass::kVector, 0, kAbsent, X(f.rs1, Role::kAddress), stride);
  }
  if (f.funct3 == 7) {
    const Operand length = f.word >> 30 == 3 ? kAbsent : X(f.rs1);
    return Make(f, kVector, OpClass::kVector, 0, X(f.rd), length,
                f.funct7 == 0x40 ? X(f.rs2) : kAbsent);
  }
  if (f.funct3 == 1 || f.funct3 == 5) {
    const Operand result = f.funct3 == 1 && f.word >> 26 == 0x10 ? F(f.rd) : kAbsent;
    return Make(f, kVector, OpClass::kVector, 0, result, f.funct3 == 5 ? F(f.rs1) : kAbsent);
  }
  const bool gives_scalar = f.funct3 == 2 && f.word >> 26 == 0x10;
  const Operand scalar = f.funct3 == 4 || f.funct3 == 6 ? X(f.rs1) : kAbsent;
  return Make(f, kVector, OpClass::kVector, 0, gives_scalar ? X(f.rd) : kAbsent, scalar);
}

Instruction DecodeAtomic(const Fields& f, const Isa& isa) {
  const uint32_t funct5 = f.word >> 27;
  const Operand base = X(f.rs1, Role::kAddress), data = X(f.rs2, Role::kStoredData);
  if (funct5 == 2) {
    const Op op = isa.zalrsc && !f.rs2 ? kLoadReserved : kIllegal;
    return Make(f, op, OpClass::kLoad, 0, X(f.rd), base);
  }
  const bool is_amo = isa.zaamo && (funct5 == 1 || funct5 % 4 == 0);
  const Op op = is_amo ? kAmo : isa.zalrsc && funct5 == 3 ? kStoreConditional : kIllegal;
  return Make(f, op, OpClass::kStore, 0, X(f.rd), base, data);
}

Instruction DecodeSystem(const Fields& f) {
  if (f.funct3 & 3)
    return Make(f, kCsr, OpClass::kCsr, 0, X(f.rd), f.funct3 & 4 ? kAbsent : X(f.rs1));
  const Op op = f.word == 0x73        ? kEcall
                : f.word == 0x100073  ? kEbreak
                : f.word == 0x8000073 ? kMpause
                                      : kIllegal;
  return Make(f, op, OpClass::kCsr, 0, kAbsent);
}

Instruction DecodeAny(const Fields& f, const Isa& isa) {
  constexpr Op kBranches[] = {kBeq, kBne, kIllegal, kIllegal, kBlt, kBge, kBltu, kBgeu};
  constexpr Op kLoads[] = {kLb, kLh, kLw, kIllegal, kLbu, kLhu, kIllegal, kIllegal};
  constexpr Op kStores[] = {kSb, kSh, kSw, kIllegal, kIllegal, kIllegal, kIllegal, kIllegal};
  const Operand base = X(f.rs1, Role::kAddress);
  const int32_t upper = static_cast<int32_t>(f.word & 0xFFFFF000);
  const bool is_vector_width = f.funct3 == 0 || f.funct3 >= 5;
  switch (f.word & 0x7F) {
    case 0x37: return Make(f, kLui, OpClass::kAlu, upper, X(f.rd));
    case 0x17: return Make(f, kAuipc, OpClass::kAlu, upper, X(f.rd));
    case 0x6F: return Make(f, kJal, OpClass::kJump, f.j, X(f.rd));
    case 0x67:
      return Make(f, f.funct3 ? kIllegal : kJalr, OpClass::kJumpRegister, f.i, X(f.rd), base);
    case 0x63:
      return Make(f, kBranches[f.funct3], OpClass::kBranch, f.b, kAbsent, X(f.rs1), X(f.rs2));
    case 0x03: return Make(f, kLoads[f.funct3], OpClass::kLoad, f.i, X(f.rd), base);
    case 0x23:
      return Make(f, kStores[f.funct3], OpClass::kStore, f.s, kAbsent, base,
                  X(f.rs2, Role::kStoredData));
    case 0x13: return Make(f, ImmediateOp(f, isa), OpClass::kAlu, f.i, X(f.rd), X(f.rs1));
    case 0x33: {
      const OpClass op_class = f.funct7 != 1  ? OpClass::kAlu
                               : f.funct3 < 4 ? OpClass::kMultiply
                                              : OpClass::kDivide;
      return Make(f, RegisterOp(f, isa), op_class, 0, X(f.rd), X(f.rs1), X(f.rs2));
    }
    case 0x0F:
      return Make(f,
                  f.funct3 > 1 ? kIllegal
                  : f.funct3   ? kFenceI
                               : kFence,
                  OpClass::kFence, 0, kAbsent);
    case 0x2F:
      if (f.funct3 == 2) return DecodeAtomic(f, isa);
      break;
    case 0x73: return DecodeSystem(f);
    case 0x07:
      if (isa.zve32x && is_vector_width) return DecodeVector(f);
      if (!isa.f || f.funct3 != 2) break;
      return Make(f, kFlw, OpClass::kFloatLoad, f.i, F(f.rd), base);
    case 0x27:
      if (isa.zve32x && is_vector_width) return DecodeVector(f);
      if (!isa.f || f.funct3 != 2) break;
      return Make(f, kFsw, OpClass::kFloatStore, f.s, kAbsent, base, F(f.rs2, Role::kStoredData));
    case 0x43:
    case 0x47:
    case 0x4B:
    case 0x4F:
    case 0x53:
      if (isa.f) return DecodeFloat(f);
      break;
    case 0x57:
      if (isa.zve32x) return DecodeVector(f);
      break;
  }
  if ((f.word & 3) == 3 && isa.user_opcodes >> (f.word >> 2 & 31) & 1) {
    return Make(f, kUser, OpClass::kAlu, 0, X(f.rd), X(f.rs1), X(f.rs2));
  }
  return Make(f, kIllegal, OpClass::kAlu, 0, kAbsent);
}

}  // namespace

Instruction Decode(uint32_t word, const Isa& isa) {
  if ((word & 3) == 3 || !isa.zca) return DecodeAny(Fields(word), isa);
  Instruction in = DecodeAny(Fields(Expand(static_cast<uint16_t>(word), isa)), isa);
  in.length = 2;
  return in;
}
