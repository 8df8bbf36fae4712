#include "isa/instruction.h"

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

Instruction Make(const Fields& f, Op op, Unit unit, int32_t immediate, uint8_t result,
                 uint8_t first = kNoSource, uint8_t second = kNoSource, uint8_t third = kNoSource) {
  const bool is_float_result = result >= kFloatSlots && result != kNoResult;
  const uint8_t rd = f.rd || is_float_result ? f.rd : kDiscard;
  const uint8_t awaited = result == kNoResult ? kNoSource : result;
  return {op, rd, f.rs1, f.rs2, immediate, unit, {first, second, third}, result, awaited, false, 0};
}

Op RegisterOp(const Fields& f, const Isa& isa) {
  constexpr Op kBase[] = {kAdd, kSll, kSlt, kSltu, kXor, kSrl, kOr, kAnd};
  constexpr Op kMultiply[] = {kMul, kMulh, kMulhsu, kMulhu, kDiv, kDivu, kRem, kRemu};
  if (f.funct7 == 0) return kBase[f.funct3];
  if (f.funct7 == 1) return isa.m ? kMultiply[f.funct3] : kIllegal;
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

// Only what timing needs. Execution decodes the rest, and refuses what is reserved.
Instruction DecodeFloat(const Fields& f) {
  const uint8_t fd = kFloatSlots + f.rd, fs1 = kFloatSlots + f.rs1, fs2 = kFloatSlots + f.rs2;
  const int32_t word = static_cast<int32_t>(f.word);
  if ((f.word & 0x7F) != 0x53) {
    return Make(f, kFloat, Unit::kFloat, word, fd, fs1, fs2, kFloatSlots + (f.word >> 27));
  }
  switch (f.funct7) {
    case 0x0C: return Make(f, kFloat, Unit::kFloatDivide, word, fd, fs1, fs2);
    case 0x2C: return Make(f, kFloat, Unit::kFloatDivide, word, fd, fs1);
    case 0x50: return Make(f, kFloat, Unit::kFloat, word, f.rd, fs1, fs2);
    case 0x60: return Make(f, kFloat, Unit::kFloatConvert, word, f.rd, fs1);
    case 0x68: return Make(f, kFloat, Unit::kFloatConvert, word, fd, f.rs1);
    case 0x70: return Make(f, kFloat, Unit::kFloat, word, f.rd, fs1);
    case 0x78: return Make(f, kFloat, Unit::kFloat, word, fd, f.rs1);
    default: return Make(f, kFloat, Unit::kFloat, word, fd, fs1, fs2);
  }
}

// Only the scalar registers. The vector unit keeps a scoreboard of its own.
Instruction DecodeVector(const Fields& f) {
  const int32_t word = static_cast<int32_t>(f.word);
  if ((f.word & 0x7F) != 0x57) {
    const uint8_t stride = (f.word >> 26 & 3) == 2 ? f.rs2 : kNoSource;
    return Make(f, kVector, Unit::kVector, word, kNoResult, kFiledSlots + f.rs1, stride);
  }
  if (f.funct3 == 7) {
    const uint8_t length = f.word >> 30 == 3 ? kNoSource : f.rs1;
    return Make(f, kVector, Unit::kVector, word, f.rd, length,
                f.funct7 == 0x40 ? f.rs2 : kNoSource);
  }
  const bool gives_scalar = f.funct3 == 2 && f.word >> 26 == 0x10;
  const uint8_t scalar = f.funct3 == 4 || f.funct3 == 6 ? f.rs1 : kNoSource;
  return Make(f, kVector, Unit::kVector, word, gives_scalar ? f.rd : kNoResult, scalar);
}

Instruction DecodeSystem(const Fields& f) {
  const int32_t word = static_cast<int32_t>(f.word);
  if (f.funct3 & 3) return Make(f, kCsr, Unit::kCsr, word, f.rd, f.funct3 & 4 ? kNoSource : f.rs1);
  const Op op = word == 0x73        ? kEcall
                : word == 0x100073  ? kEbreak
                : word == 0x8000073 ? kMpause
                                    : kIllegal;
  return Make(f, op, Unit::kCsr, word, kNoResult);
}

Instruction DecodeAny(const Fields& f, const Isa& isa) {
  constexpr Op kBranches[] = {kBeq, kBne, kIllegal, kIllegal, kBlt, kBge, kBltu, kBgeu};
  constexpr Op kLoads[] = {kLb, kLh, kLw, kIllegal, kLbu, kLhu, kIllegal, kIllegal};
  constexpr Op kStores[] = {kSb, kSh, kSw, kIllegal, kIllegal, kIllegal, kIllegal, kIllegal};
  const uint8_t base = kFiledSlots + f.rs1;
  const int32_t upper = static_cast<int32_t>(f.word & 0xFFFFF000);
  const bool is_vector_width = f.funct3 == 0 || f.funct3 >= 5;
  switch (f.word & 0x7F) {
    case 0x37: return Make(f, kLui, Unit::kAlu, upper, f.rd);
    case 0x17: return Make(f, kAuipc, Unit::kAlu, upper, f.rd);
    case 0x6F: return Make(f, kJal, Unit::kJump, f.j, f.rd);
    case 0x67: return Make(f, f.funct3 ? kIllegal : kJalr, Unit::kJumpRegister, f.i, f.rd, base);
    case 0x63: return Make(f, kBranches[f.funct3], Unit::kBranch, f.b, kNoResult, f.rs1, f.rs2);
    case 0x03: return Make(f, kLoads[f.funct3], Unit::kLoad, f.i, f.rd, base);
    case 0x23:
      return Make(f, kStores[f.funct3], Unit::kStore, f.s, kNoResult, base, kFiledSlots + f.rs2);
    case 0x13: return Make(f, ImmediateOp(f, isa), Unit::kAlu, f.i, f.rd, f.rs1);
    case 0x33: {
      const Unit unit = f.funct7 != 1 ? Unit::kAlu : f.funct3 < 4 ? Unit::kMultiply : Unit::kDivide;
      return Make(f, RegisterOp(f, isa), unit, 0, f.rd, f.rs1, f.rs2);
    }
    case 0x0F:
      return Make(f,
                  f.funct3 > 1 ? kIllegal
                  : f.funct3   ? kFenceI
                               : kFence,
                  Unit::kFence, 0, kNoResult);
    case 0x73: return DecodeSystem(f);
    case 0x07:
      if (isa.zve32x && is_vector_width) return DecodeVector(f);
      if (!isa.f || f.funct3 != 2) break;
      return Make(f, kFlw, Unit::kFloatLoad, f.i, kFloatSlots + f.rd, base);
    case 0x27:
      if (isa.zve32x && is_vector_width) return DecodeVector(f);
      if (!isa.f || f.funct3 != 2) break;
      return Make(f, kFsw, Unit::kFloatStore, f.s, kNoResult, base, kFloatSlots + f.rs2);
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
  return Make(f, kIllegal, Unit::kAlu, 0, kNoResult);
}

}  // namespace

Instruction Decode(uint32_t word, const Isa& isa) {
  Instruction decoded = DecodeAny(Fields(word), isa);
  decoded.is_predicted_taken =
      decoded.unit == Unit::kJump || (decoded.unit == Unit::kBranch && decoded.immediate < 0);
  return decoded;
}
