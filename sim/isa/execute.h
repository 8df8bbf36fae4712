// Executes RV32IM and Zbb. It is all inline, because it is the inner loop. The host is
// little-endian.
#ifndef KBENCH_SIM_ISA_EXECUTE_H_
#define KBENCH_SIM_ISA_EXECUTE_H_

#include <stdio.h>
#include <string.h>

#include "isa/hart.h"

template <typename T>
[[gnu::always_inline]] inline Stop Load(Hart& hart, Memory& memory, uint32_t address,
                                        Effect& effect, uint32_t& into) {
  T value = 0;
  const Region* region = memory.Find(address, sizeof(T));
  if (region) {
    memcpy(&value, region->At(address), sizeof(T));
  } else if (memory.uart.registers.Holds(address, sizeof(T))) {
    region = &memory.uart.registers;
    if (address == memory.uart.status) value = static_cast<T>(memory.uart.idle);
  } else {
    hart.fault_address = address;
    return Stop::kLoadFault;
  }
  into = static_cast<uint32_t>(value);
  effect.access = {address, sizeof(T), region};
  return Stop::kNone;
}

template <typename T>
[[gnu::always_inline]] inline Stop Store(Hart& hart, Memory& memory, uint32_t address,
                                         Effect& effect, uint32_t value) {
  const Region* region = memory.Find(address, sizeof(T));
  if (region && !region->is_itcm) {
    memcpy(region->At(address), &value, sizeof(T));
  } else if (memory.uart.registers.Holds(address, sizeof(T))) {
    region = &memory.uart.registers;
    if (address == memory.uart.data) putchar(static_cast<uint8_t>(value));
  } else {
    hart.fault_address = address;
    return Stop::kStoreFault;
  }
  effect.access = {address, sizeof(T), region};
  return sizeof(T) == 4 && address == hart.tohost && value ? Stop::kToHost : Stop::kNone;
}

inline uint32_t Divide(Op op, uint32_t a, uint32_t b, Effect& effect) {
  const bool is_signed = op == Op::kDiv || op == Op::kRem;
  const bool is_remainder = op == Op::kRem || op == Op::kRemu;
  const int64_t wide_a = is_signed ? int64_t{static_cast<int32_t>(a)} : int64_t{a};
  const int64_t wide_b = is_signed ? int64_t{static_cast<int32_t>(b)} : int64_t{b};
  effect.dividend = b == 0 ? ~0u : static_cast<uint32_t>(wide_a < 0 ? -wide_a : wide_a);
  if (b == 0) return is_remainder ? a : ~0u;
  return static_cast<uint32_t>(is_remainder ? wide_a % wide_b : wide_a / wide_b);
}

inline uint32_t OrCombineBytes(uint32_t a) {
  uint32_t result = 0;
  for (uint32_t mask = 0xFF; mask; mask <<= 8) result |= a & mask ? mask : 0;
  return result;
}

inline uint32_t RotateRight(uint32_t a, uint32_t bits) {
  return a >> (bits & 31) | a << (-bits & 31);
}

// Executes `in`, then calls `done` with its class as a constant, so that the caller need not branch
// on it again. CSR instructions are the run loop's, since they need the time.
template <typename Custom, typename Done>
[[gnu::always_inline]] inline Stop Execute(const Instruction& in, uint32_t pc, Hart& hart,
                                           Memory& memory, Effect& effect, Custom execute_custom,
                                           Done done) {
  using enum Op;
  const uint32_t a = hart.x[in.rs1], b = hart.x[in.rs2], i = static_cast<uint32_t>(in.immediate);
  const int32_t sa = static_cast<int32_t>(a), sb = static_cast<int32_t>(b);
  uint32_t& d = hart.x[in.rd];
  effect.next_pc = pc + in.length;
  auto branch = [&](bool is_taken) {
    effect.is_taken = is_taken;
    if (is_taken) effect.next_pc = pc + i;
  };
  Stop stop = Stop::kNone;
  // clang-format off
  switch (in.op) {
    case kLui: d = i; break;
    case kAuipc: d = pc + i; break;
    case kJal: d = pc + in.length; effect.next_pc = pc + i; goto other;
    case kJalr: d = pc + in.length; effect.next_pc = (a + i) & ~1u; goto other;
    case kBeq: branch(a == b); goto branched;
    case kBne: branch(a != b); goto branched;
    case kBlt: branch(sa < sb); goto branched;
    case kBge: branch(sa >= sb); goto branched;
    case kBltu: branch(a < b); goto branched;
    case kBgeu: branch(a >= b); goto branched;
    case kLb: stop = Load<int8_t>(hart, memory, a + i, effect, d); goto loaded;
    case kLh: stop = Load<int16_t>(hart, memory, a + i, effect, d); goto loaded;
    case kLw: stop = Load<uint32_t>(hart, memory, a + i, effect, d); goto loaded;
    case kLbu: stop = Load<uint8_t>(hart, memory, a + i, effect, d); goto loaded;
    case kLhu: stop = Load<uint16_t>(hart, memory, a + i, effect, d); goto loaded;
    case kFlw: stop = Load<uint32_t>(hart, memory, a + i, effect, hart.f[in.rd]); goto other;
    case kSb: stop = Store<uint8_t>(hart, memory, a + i, effect, b); goto stored;
    case kSh: stop = Store<uint16_t>(hart, memory, a + i, effect, b); goto stored;
    case kSw: stop = Store<uint32_t>(hart, memory, a + i, effect, b); goto stored;
    case kFsw: stop = Store<uint32_t>(hart, memory, a + i, effect, hart.f[in.rs2]); goto other;
    case kAddi: d = a + i; break;
    case kSlti: d = sa < in.immediate; break;
    case kSltiu: d = a < i; break;
    case kXori: d = a ^ i; break;
    case kOri: d = a | i; break;
    case kAndi: d = a & i; break;
    case kSlli: d = a << (i & 31); break;
    case kSrli: d = a >> (i & 31); break;
    case kSrai: d = static_cast<uint32_t>(sa >> (i & 31)); break;
    case kAdd: d = a + b; break;
    case kSub: d = a - b; break;
    case kSll: d = a << (b & 31); break;
    case kSlt: d = sa < sb; break;
    case kSltu: d = a < b; break;
    case kXor: d = a ^ b; break;
    case kSrl: d = a >> (b & 31); break;
    case kSra: d = static_cast<uint32_t>(sa >> (b & 31)); break;
    case kOr: d = a | b; break;
    case kAnd: d = a & b; break;
    case kMul: d = a * b; goto multiplied;
    case kMulh: d = static_cast<uint32_t>(int64_t{sa} * sb >> 32); goto multiplied;
    case kMulhsu: d = static_cast<uint32_t>(int64_t{sa} * int64_t{b} >> 32); goto multiplied;
    case kMulhu: d = static_cast<uint32_t>(uint64_t{a} * b >> 32); goto multiplied;
    case kDiv: case kDivu: case kRem: case kRemu: d = Divide(in.op, a, b, effect); goto other;
    case kAndn: d = a & ~b; break;
    case kOrn: d = a | ~b; break;
    case kXnor: d = ~(a ^ b); break;
    case kClz: d = a ? static_cast<uint32_t>(__builtin_clz(a)) : 32; break;
    case kCtz: d = a ? static_cast<uint32_t>(__builtin_ctz(a)) : 32; break;
    case kCpop: d = static_cast<uint32_t>(__builtin_popcount(a)); break;
    case kMax: d = sa > sb ? a : b; break;
    case kMaxu: d = a > b ? a : b; break;
    case kMin: d = sa < sb ? a : b; break;
    case kMinu: d = a < b ? a : b; break;
    case kSextB: d = static_cast<uint32_t>(static_cast<int8_t>(a)); break;
    case kSextH: d = static_cast<uint32_t>(static_cast<int16_t>(a)); break;
    case kZextH: d = a & 0xFFFF; break;
    case kRol: d = RotateRight(a, -b); break;
    case kRor: d = RotateRight(a, b); break;
    case kRori: d = RotateRight(a, i); break;
    case kOrcB: d = OrCombineBytes(a); break;
    case kRev8: d = __builtin_bswap32(a); break;
    case kLoadReserved: case kStoreConditional: case kAmo: {
      Access access = {};  // so that `effect` can stay in registers
      stop = ExecuteAtomic(in, hart, memory, access);
      effect.access = access;
      goto other;
    }
    case kFence: case kFenceI: case kCsr: goto other;
    case kEcall: return Stop::kEcall;
    case kEbreak: return Stop::kEbreak;
    case kMpause: return Stop::kMpause;
    case kFloat: stop = ExecuteFloat(hart, in.word); goto other;
    case kVector: ++hart.vectors; stop = ExecuteVector(hart, memory, in.word); goto other;
    case kCustom: stop = execute_custom(); goto other;
    case kUndecoded: case kIllegal: return Stop::kIllegalInstruction;
  }
  // clang-format on
  return done(OpClass::kAlu, stop);
multiplied:
  return done(OpClass::kMultiply, stop);
branched:
  return done(OpClass::kBranch, stop);
loaded:
  return done(OpClass::kLoad, stop);
stored:
  return done(OpClass::kStore, stop);
other:
  return done(in.op_class, stop);
}

#endif  // KBENCH_SIM_ISA_EXECUTE_H_
