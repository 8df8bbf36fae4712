// Zaamo and Zalrsc, for a hart that is alone with its memory.
#include "isa/execute.h"

namespace {

uint32_t Combine(uint32_t funct5, uint32_t old, uint32_t operand) {
  const bool is_less = static_cast<int32_t>(old) < static_cast<int32_t>(operand);
  switch (funct5) {
    case 0x00: return old + operand;
    case 0x04: return old ^ operand;
    case 0x08: return old | operand;
    case 0x0C: return old & operand;
    case 0x10: return is_less ? old : operand;
    case 0x14: return is_less ? operand : old;
    case 0x18: return old < operand ? old : operand;
    case 0x1C: return old < operand ? operand : old;
    default: return operand;
  }
}

}  // namespace

Stop ExecuteAtomic(const Instruction& in, Hart& hart, Memory& memory, Access& access) {
  const uint32_t address = hart.x[in.rs1], operand = hart.x[in.rs2];
  const Region* region = address % 4 ? nullptr : memory.Find(address, 4);
  if (!region || (region->is_itcm && in.op != Op::kLoadReserved)) {
    hart.fault_address = address;
    return in.op == Op::kLoadReserved ? Stop::kLoadFault : Stop::kStoreFault;
  }
  const uint32_t old = region->WordAt(address);
  Effect effect;
  access = {address, 4, region};
  if (in.op == Op::kLoadReserved) {
    hart.reservation = address;
    hart.x[in.rd] = old;
    return Stop::kNone;
  }
  if (in.op == Op::kAmo) {
    hart.x[in.rd] = old;
    return Store<uint32_t>(hart, memory, address, effect, Combine(in.word >> 27, old, operand));
  }
  const bool fails = hart.reservation != address;
  hart.reservation = Hart::kNoReservation;
  hart.x[in.rd] = fails;
  return fails ? Stop::kNone : Store<uint32_t>(hart, memory, address, effect, operand);
}
