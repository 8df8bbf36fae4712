// Configures the vector unit, and sends every other instruction to the file that executes it.
#include "isa/vector.h"

namespace {

bool IsSupported(uint32_t vtype) {
  const int width = WidthOf(vtype), lmul = LmulOf(vtype);
  return vtype < 256 && width <= kWidest && width - lmul <= kWidest;
}

bool Configure(const VectorOp& op) {
  Hart& hart = op.hart;
  const bool has_immediate_length = op.word >> 30 == 3;
  const bool has_register_type = op.word >> 30 == 2;
  if (has_register_type && op.word >> 25 != 0x40) return false;
  const uint32_t vtype = has_register_type      ? hart.x[op.vs2]
                         : has_immediate_length ? op.word >> 20 & 0x3FF
                                                : op.word >> 20;
  const bool keeps_length = !has_immediate_length && !op.vs1 && !op.vd;
  const uint32_t wanted = has_immediate_length ? op.vs1
                          : keeps_length       ? hart.vl
                          : op.vs1             ? hart.x[op.vs1]
                                               : ~0u;
  uint32_t vlmax = IsSupported(vtype) ? VlmaxOf(vtype, hart.isa.vlen) : 0;
  if (keeps_length && (hart.vtype == kIllegalType || vlmax != op.vlmax())) vlmax = 0;
  hart.vector_effect.vtype = hart.vtype = vlmax ? vtype : kIllegalType;
  hart.vector_effect.vl = hart.vl = wanted < vlmax ? wanted : vlmax;
  hart.vstart = 0;
  if (op.vd) hart.x[op.vd] = hart.vl;
  return true;
}

bool ExecuteIntegerForm(const VectorOp& op) {
  switch (op.funct6) {
    case 0x0C: return Gather(op, op.width);
    case 0x0E: return op.form == kIvv ? Gather(op, 1) : Slide(op);
    case 0x0F: return op.form != kIvv && Slide(op);
    case 0x27: return op.form == kIvi ? MoveRegisters(op) : ComputeInteger(op);
    case 0x30:
    case 0x31: return op.form == kIvv && Reduce(op);
    default: return ComputeInteger(op);
  }
}

bool ExecuteMultiplyForm(const VectorOp& op) {
  const bool is_vv = op.form == kMvv;
  if (op.funct6 < 0x08) return is_vv && Reduce(op);
  if (op.funct6 >> 3 == 3) return is_vv && CombineMasks(op);
  switch (op.funct6) {
    case 0x0E:
    case 0x0F: return !is_vv && Slide(op);
    case 0x10: return !is_vv ? MoveFromScalar(op) : op.vs1 ? SummariseMask(op) : MoveToScalar(op);
    case 0x14: return is_vv && ScanMask(op);
    case 0x17: return is_vv && Compress(op);
    default: return ComputeMultiply(op);
  }
}

bool Operate(const VectorOp& op) {
  if (op.form == kConfigure) return Configure(op);
  // Only a load or store is ever left half done, so nothing else need resume.
  if (op.hart.vtype == kIllegalType || op.hart.vstart) return false;
  if (op.form == kFvv || op.form == kFvf) return ExecuteFloatForm(op);
  return op.form == kMvv || op.form == kMvx ? ExecuteMultiplyForm(op) : ExecuteIntegerForm(op);
}

}  // namespace

Stop ExecuteVector(Hart& hart, Memory& memory, uint32_t word) {
  VectorEffect& effect = hart.vector_effect;
  effect.vl = hart.vl;
  effect.vtype = hart.vtype;
  effect.largest_dividend = effect.access_count = 0;
  const VectorOp op = {hart, word};
  if ((word & 0x7F) != 0x57) return AccessVectorMemory(op, memory);
  return Operate(op) ? Stop::kNone : Stop::kIllegalInstruction;
}
