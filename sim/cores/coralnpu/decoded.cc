#include "cores/coralnpu/decoded.h"

#include "cores/coralnpu/csrs.h"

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

// Moves `pc` on to where the next row is entered.
Row TakeRow(const Region& code, uint32_t& pc, const Isa& isa, uint32_t row_bytes) {
  for (uint8_t supply = 1;; ++supply) {
    const Instruction in = Decode(code.WordAt(pc), isa);
    const bool jumps = IsPredictedTaken(in);
    pc += jumps ? in.immediate : 4;
    if (jumps || pc % row_bytes < 4) return {supply, jumps};
  }
}

}  // namespace

Decoded DecodeAt(const Region& code, uint32_t pc, const Isa& isa, uint32_t row_bytes) {
  const Instruction in = Decode(code.WordAt(pc), isa);
  Decoded decoded = {in,
                     {SlotOf(in.sources[0]), SlotOf(in.sources[1]), SlotOf(in.sources[2])},
                     in.result.exists() ? SlotOf(in.result) : kNoResult,
                     SlotOf(in.result),
                     IsPredictedTaken(in),
                     TakeRow(code, pc, isa, row_bytes),
                     {}};
  if (in.op == Op::kCsr) decoded.op = OwnCsrs::OpOf(in.word);
  if (in.op_class == OpClass::kBranch || in.op_class == OpClass::kJumpRegister) {
    for (Row& row : decoded.rows_predicted) row = TakeRow(code, pc, isa, row_bytes);
  }
  return decoded;
}

}  // namespace coralnpu
