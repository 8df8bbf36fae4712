#include "cores/kelvin/executor.h"

#include "isa/csr.h"

namespace kelvin {
namespace {

constexpr uint32_t kMisaValue = 0x40801100, kMachineCall = 11;

uint32_t VectorLength(const Decoded& in, const Hart& hart) {
  uint32_t lanes = (kRegisterBytes >> (in.word >> 25 & 3)) * (in.word >> 27 & 1 ? 4 : 1);
  if ((in.rs1 || in.rs2) && hart.x[in.rs1] < lanes) lanes = hart.x[in.rs1];
  if (in.rs2 && hart.x[in.rs2] < lanes) lanes = hart.x[in.rs2];
  return lanes;
}

}  // namespace

Stop Executor::Execute(const Decoded& in, Hart& hart, Memory& memory, Effect& effect) {
  const uint32_t pc = effect.next_pc - in.length;
  switch (in.kind) {
    case Kind::kSimd:
    case Kind::kSimdAccess: ++hart.vectors; return simd_.Execute(in, pc, hart, memory);
    case Kind::kGetVl: hart.x[in.rd] = VectorLength(in, hart); break;
    case Kind::kLog:
      if (const char* problem = log_.Send(in.word >> 12 & 3, hart.x[in.rs1], memory)) {
        return hart.Refuse(problem);
      }
      break;
    case Kind::kTrap:
      if (!hart.mtvec) return Stop::kEcall;  // rather than start the program again for ever
      hart.mepc = pc;
      hart.mcause = kMachineCall;
      effect.next_pc = hart.mtvec;
      break;
    case Kind::kTrapReturn: effect.next_pc = hart.mepc; break;
    case Kind::kConstantCsr: {
      uint32_t value = in.word >> 30 == 3 ? 0 : kMisaValue;  // the user's counters read as 0
      return ExecuteCsrOn(value, 0, hart, in.word);
    }
    case Kind::kRefused: {
      SimdWord unused;
      return hart.Refuse(DecodeSimd(in.word, unused));
    }
    default: break;
  }
  return Stop::kNone;
}

}  // namespace kelvin
