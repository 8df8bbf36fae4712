// Executes RV32IM and Zbb. It is all inline, because it is the inner loop. The host is
// little-endian.
#ifndef KBENCH_SIM_ISA_EXECUTE_H_
#define KBENCH_SIM_ISA_EXECUTE_H_

#include <stdio.h>
#include <string.h>

#include "engine/console.h"
#include "isa/hart.h"

template <typename T>
[[gnu::always_inline]] inline Stop Load(Hart& hart, Memory& memory, uint32_t address,
                                        Effect& effect, uint32_t& into) {
  if (hart.TrapsOn(address, sizeof(T))) {
    hart.fault_address = address;
    return Stop::kMisaligned;
  }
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
  if (hart.TrapsOn(address, sizeof(T))) {
    hart.fault_address = address;
    return Stop::kMisaligned;
  }
  const Region* region = memory.Find(address, sizeof(T));
  if (region && !region->is_itcm) {
    memcpy(region->At(address), &value, sizeof(T));
  } else if (memory.uart.registers.Holds(address, sizeof(T))) {
    region = &memory.uart.registers;
    if (address == memory.uart.data) putc(static_cast<uint8_t>(value), g_console);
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

// Each is an Op and its result, from rs1 (a, or sa with a sign), rs2 (b, sb) and the immediate (i).
// clang-format off
#define KBENCH_ARITHMETIC(X) \
  X(kLui, i) \
  X(kAddi, a + i) \
  X(kSlti, sa < static_cast<int32_t>(i)) \
  X(kSltiu, a < i) \
  X(kXori, a ^ i) \
  X(kOri, a | i) \
  X(kAndi, a & i) \
  X(kSlli, a << (i & 31)) \
  X(kSrli, a >> (i & 31)) \
  X(kSrai, static_cast<uint32_t>(sa >> (i & 31))) \
  X(kAdd, a + b) \
  X(kSub, a - b) \
  X(kSll, a << (b & 31)) \
  X(kSlt, sa < sb) \
  X(kSltu, a < b) \
  X(kXor, a ^ b) \
  X(kSrl, a >> (b & 31)) \
  X(kSra, static_cast<uint32_t>(sa >> (b & 31))) \
  X(kOr, a | b) \
  X(kAnd, a & b) \
  X(kMul, a * b) \
  X(kMulh, static_cast<uint32_t>(int64_t{sa} * sb >> 32)) \
  X(kMulhsu, static_cast<uint32_t>(int64_t{sa} * int64_t{b} >> 32)) \
  X(kMulhu, static_cast<uint32_t>(uint64_t{a} * b >> 32)) \
  X(kAndn, a & ~b) \
  X(kOrn, a | ~b) \
  X(kXnor, ~(a ^ b)) \
  X(kClz, a ? static_cast<uint32_t>(__builtin_clz(a)) : 32) \
  X(kCtz, a ? static_cast<uint32_t>(__builtin_ctz(a)) : 32) \
  X(kCpop, static_cast<uint32_t>(__builtin_popcount(a))) \
  X(kMax, sa > sb ? a : b) \
  X(kMaxu, a > b ? a : b) \
  X(kMin, sa < sb ? a : b) \
  X(kMinu, a < b ? a : b) \
  X(kSextB, static_cast<uint32_t>(static_cast<int8_t>(a))) \
  X(kSextH, static_cast<uint32_t>(static_cast<int16_t>(a))) \
  X(kZextH, a & 0xFFFF) \
  X(kRol, RotateRight(a, -b)) \
  X(kRor, RotateRight(a, b)) \
  X(kRori, RotateRight(a, i)) \
  X(kOrcB, OrCombineBytes(a)) \
  X(kRev8, __builtin_bswap32(a))

#define KBENCH_BRANCHES(X) \
  X(kBeq, a == b) \
  X(kBne, a != b) \
  X(kBlt, sa < sb) \
  X(kBge, sa >= sb) \
  X(kBltu, a < b) \
  X(kBgeu, a >= b)
// clang-format on

template <Op kOp>
[[gnu::always_inline]] inline uint32_t Compute(uint32_t a, uint32_t b,
                                               [[maybe_unused]] uint32_t i) {
  [[maybe_unused]] const int32_t sa = static_cast<int32_t>(a), sb = static_cast<int32_t>(b);
#define KBENCH_CASE(op, result) \
  if constexpr (kOp == Op::op) return result;
  KBENCH_ARITHMETIC(KBENCH_CASE)
  KBENCH_BRANCHES(KBENCH_CASE)
#undef KBENCH_CASE
}

// Executes a scalar instruction. The run loop does the CSR and user's ones, which need the time.
[[gnu::always_inline]] inline Stop Execute(const Instruction& in, uint32_t pc, Hart& hart,
                                           Memory& memory, Effect& effect) {
  using enum Op;
  const uint32_t a = hart.x[in.rs1], b = hart.x[in.rs2], i = static_cast<uint32_t>(in.immediate);
  uint32_t& d = hart.x[in.rd];
  effect.next_pc = pc + in.length;
  // clang-format off
  switch (in.op) {
#define KBENCH_CASE(op, result) case op: d = Compute<op>(a, b, i); break;
    KBENCH_ARITHMETIC(KBENCH_CASE)
#undef KBENCH_CASE
#define KBENCH_CASE(op, result) case op: effect.is_taken = Compute<op>(a, b, i); break;
    KBENCH_BRANCHES(KBENCH_CASE)
#undef KBENCH_CASE
    case kAuipc: d = pc + i; break;
    case kJal: d = effect.next_pc; effect.next_pc = pc + i; break;
    case kJalr: d = effect.next_pc; effect.next_pc = (a + i) & ~1u; break;
    case kLb: return Load<int8_t>(hart, memory, a + i, effect, d);
    case kLh: return Load<int16_t>(hart, memory, a + i, effect, d);
    case kLw: return Load<uint32_t>(hart, memory, a + i, effect, d);
    case kLbu: return Load<uint8_t>(hart, memory, a + i, effect, d);
    case kLhu: return Load<uint16_t>(hart, memory, a + i, effect, d);
    case kFlw: return Load<uint32_t>(hart, memory, a + i, effect, hart.f[in.rd]);
    case kSb: return Store<uint8_t>(hart, memory, a + i, effect, b);
    case kSh: return Store<uint16_t>(hart, memory, a + i, effect, b);
    case kSw: return Store<uint32_t>(hart, memory, a + i, effect, b);
    case kFsw: return Store<uint32_t>(hart, memory, a + i, effect, hart.f[in.rs2]);
    case kDiv: case kDivu: case kRem: case kRemu: d = Divide(in.op, a, b, effect); break;
    case kLoadReserved: case kStoreConditional: case kAmo:
      return ExecuteAtomic(in, hart, memory, effect.access);
    case kFence: case kFenceI: case kCsr: case kUser: break;
    case kEcall: return Stop::kEcall;
    case kEbreak: return Stop::kEbreak;
    case kMpause: return Stop::kMpause;
    case kFloat: return ExecuteFloat(hart, in.word);
    case kVector: case kCustom: case kUndecoded: case kIllegal: return Stop::kIllegalInstruction;
  }
  // clang-format on
  if (in.op_class == OpClass::kBranch && effect.is_taken) effect.next_pc = pc + i;
  return Stop::kNone;
}

#endif  // KBENCH_SIM_ISA_EXECUTE_H_
