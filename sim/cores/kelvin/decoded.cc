#include "cores/kelvin/decoded.h"

namespace kelvin {
namespace {

constexpr uint32_t kMret = 0x30200073, kMisa = 0x301, kCycle = 0xC00;

bool IsLackedZbb(Op op) {
  return (op >= Op::kAndn && op <= Op::kXnor) || (op >= Op::kSextB && op <= Op::kRev8);
}

Kind KindOf(Decoded& in) {
  const uint32_t word = in.word;
  if (IsSimd(word)) {
    if (DecodeSimd(word, in.simd)) return Kind::kRefused;
    return in.simd.is_access() ? Kind::kSimdAccess : Kind::kSimd;
  }
  if ((word & 0xF000707F) == 0x10000077 && (word >> 25 & 3) != 3) return Kind::kGetVl;
  if ((word & 0xFFF07FFF) == 0x26000077 || in.op == Op::kFenceI) return Kind::kFlush;
  if ((word & 0xFFF04FFF) == 0x78000077) return Kind::kLog;
  if (word == kMret) return Kind::kTrapReturn;
  if (in.op == Op::kEcall) return Kind::kTrap;
  if (in.op == Op::kCsr && (word >> 20 == kMisa || (word >> 20 & ~0x82u) == kCycle)) {
    return Kind::kConstantCsr;
  }
  switch (in.op_class) {
    case OpClass::kMultiply: return Kind::kMultiply;
    case OpClass::kDivide: return Kind::kDivide;
    case OpClass::kLoad: return Kind::kLoad;
    case OpClass::kStore: return Kind::kStore;
    case OpClass::kBranch: return Kind::kBranch;
    case OpClass::kJump: return Kind::kJump;
    case OpClass::kJumpRegister: return Kind::kJumpRegister;
    case OpClass::kCsr: return Kind::kSystem;
    case OpClass::kFence: return Kind::kFence;
    default: return Kind::kAlu;
  }
}

void ListHazards(Decoded& in) {
  using enum Kind;
  const uint32_t word = in.word, opcode = word & 0x7F;
  const uint8_t rd = word >> 7 & 31;
  in.written = in.rd;
  if (in.kind == kSimd) {
    in.awaited[0] = word & 3 ? in.rs2 : 0;
    in.written = kDiscard;
  } else if (in.kind == kSimdAccess || in.kind == kLoad || in.kind == kStore || in.kind == kFlush) {
    const bool has_store_offset = (word & 0x60) == 0x20;
    const bool has_no_offset = word >> 25 == 0 && (has_store_offset ? rd : in.rs2) == 0;
    in.awaited[0] = in.rs1;
    in.awaited[1] = in.kind == kLoad ? rd : in.rs2;
    in.base = has_no_offset ? 0 : in.rs1;
    const bool increments = in.kind == kSimdAccess && in.simd.increments() && in.rs1;
    if (in.kind != kLoad) in.written = increments ? in.rs1 : kDiscard;
  } else {
    in.awaited[0] = in.kind == kBranch ? 0 : rd;
    in.awaited[1] = in.op == Op::kAuipc ? 0 : in.rs1;
    in.awaited[2] = in.op == Op::kAuipc || opcode == 0x13 ? 0 : in.rs2;
    in.base = in.kind == kJumpRegister && in.immediate ? in.rs1 : 0;
    if (in.kind == kBranch || in.kind == kFence) in.written = kDiscard;
  }
  in.must_lead = in.kind == kDivide || in.kind == kFence || in.kind == kFlush || in.kind == kLog ||
                 (opcode == 0x73 && !IsSimd(word));
}

}  // namespace

Decoded DecodeWord(uint32_t word, const Isa& isa) {
  Isa own = {};
  own.m = isa.m;
  own.zmmul = isa.zmmul;
  own.zbb = true;
  own.user_opcodes = isa.user_opcodes;
  Decoded in = {};
  static_cast<Instruction&>(in) = Decode(word, own);
  if (IsLackedZbb(in.op)) in.op = Op::kIllegal;
  const bool is_user_exit = word == 0x02000073 || word == 0x04000073 || word == 0x06000073;
  if (is_user_exit) in.op = Op::kEbreak;
  in.kind = KindOf(in);
  if (in.kind >= Kind::kSimd && in.op != Op::kFenceI) {
    in.op = Op::kCustom;
    in.op_class = IsSimd(word) ? OpClass::kVector : OpClass::kCsr;
    if (in.kind == Kind::kGetVl) in.op_class = OpClass::kAlu;
  }
  ListHazards(in);
  return in;
}

}  // namespace kelvin
