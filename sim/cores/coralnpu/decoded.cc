#include "cores/coralnpu/decoded.h"

namespace coralnpu {
namespace {

uint8_t SlotOf(Operand operand) {
  if (!operand.exists()) return kNoSource;
  if (operand.file == RegisterFile::kFloat) return kFloatSlots + operand.number;
  const bool has_no_bypass = operand.role == Role::kAddress || operand.role == Role::kStoredData;
  return has_no_bypass ? kFiledSlots + operand.number : operand.number;
}

bool IsPredictedTaken(const Instruction& in) {
  return in.op_class == OpClass::kJump || (in.op_class == OpClass::kBranch && in.immediate < 0);
}

uint8_t RowSupply(const Region& code, uint32_t pc, const Isa& isa, uint32_t row_bytes) {
  uint8_t supply = 1;
  for (; (pc + 4) % row_bytes && !IsPredictedTaken(Decode(code.WordAt(pc), isa)); pc += 4) ++supply;
  return supply;
}

}  // namespace

Decoded DecodeAt(const Region& code, uint32_t pc, const Isa& isa, uint32_t row_bytes) {
  const Instruction in = Decode(code.WordAt(pc), isa);
  return {in,
          {SlotOf(in.sources[0]), SlotOf(in.sources[1]), SlotOf(in.sources[2])},
          in.result.exists() ? SlotOf(in.result) : kNoResult,
          SlotOf(in.result),
          IsPredictedTaken(in),
          RowSupply(code, pc, isa, row_bytes)};
}

}  // namespace coralnpu
