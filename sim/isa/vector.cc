// Configures the vector unit, and has every other instruction bound by the file that executes it.
#include "isa/vector.h"

#include "isa/vector_lanes.h"

namespace {

// 0 if the type is not supported.
uint32_t MostElements(uint32_t vtype, uint32_t vlen) {
  const int width = WidthOf(vtype), lmul = LmulOf(vtype);
  return vtype < 256 && width <= kWidest && width - lmul <= kWidest ? VlmaxOf(vtype, vlen) : 0;
}

uint32_t ImmediateType(uint32_t word) { return word >> 20 & (word >> 31 ? 0x3FF : 0x7FF); }

template <bool kHasRegisterType, bool kKeepsLength>
Stop Configure(const BoundVector& bound, Hart& hart, Memory&) {
  const uint32_t vtype =
      kHasRegisterType ? Element<uint32_t>(bound.a, 0) : ImmediateType(bound.word);
  const uint32_t wanted = kKeepsLength ? hart.vl : Element<uint32_t>(bound.b, 0);
  uint32_t vlmax = kHasRegisterType ? MostElements(vtype, hart.isa.vlen) : bound.constant;
  if (kKeepsLength && (hart.vtype == kIllegalType || vlmax != VlmaxOf(hart.vtype, hart.isa.vlen))) {
    vlmax = 0;
  }
  const uint32_t vl = wanted < vlmax ? wanted : vlmax;
  hart.vtype = vlmax ? vtype : kIllegalType;
  hart.vl = vl;
  hart.vstart = 0;
  SetElement(bound.d, 0, vl);
  return Stop::kNone;
}

// The numbers from -16 to 31, so that an immediate has an address as a register does.
struct Immediates {
  int32_t values[48] = {};

  constexpr Immediates() {
    for (int32_t i = 0; i < 48; ++i) values[i] = i - 16;
  }
  const uint8_t* At(int32_t value) const {
    return reinterpret_cast<const uint8_t*>(values + 16 + value);
  }
};

constexpr Immediates kImmediates;

Handler BindConfiguration(const VectorOp& op, BoundVector& bound) {
  const bool has_immediate_length = op.word >> 30 == 3;
  const bool keeps_length = !has_immediate_length && !op.vs1 && !op.vd;
  bound.mode_mask = 0;
  bound.constant = MostElements(ImmediateType(op.word), op.hart.isa.vlen);
  bound.d = op.IntegerRegister(op.vd ? op.vd : kDiscard);
  bound.a = op.IntegerRegister(op.vs2);
  bound.b = has_immediate_length ? kImmediates.At(op.vs1)
            : op.vs1             ? op.IntegerRegister(op.vs1)
                                 : kImmediates.At(-1);
  if (op.word >> 30 != 2) return keeps_length ? Configure<false, true> : Configure<false, false>;
  if (op.word >> 25 != 0x40) return nullptr;
  return keeps_length ? Configure<true, true> : Configure<true, false>;
}

Handler BindIntegerForm(const VectorOp& op) {
  switch (op.funct6) {
    case 0x0C: return Interpret<Gather>;
    case 0x0E: return op.form == kIvv ? Interpret<Gather> : Interpret<Slide>;
    case 0x0F: return op.form != kIvv ? Interpret<Slide> : nullptr;
    case 0x27: return op.form == kIvi ? Interpret<MoveRegisters> : BindInteger(op);
    default: return BindInteger(op);
  }
}

Handler BindMultiplyForm(const VectorOp& op) {
  const bool is_vv = op.form == kMvv;
  if (op.funct6 >> 3 == 3) return is_vv ? Interpret<CombineMasks> : nullptr;
  switch (op.funct6) {
    case 0x0E:
    case 0x0F: return is_vv ? nullptr : Interpret<Slide>;
    case 0x10:
      if (!is_vv) return Interpret<MoveFromScalar>;
      return op.vs1 ? Interpret<SummariseMask> : Interpret<MoveToScalar>;
    case 0x14: return is_vv ? Interpret<ScanMask> : nullptr;
    case 0x17: return is_vv ? Interpret<Compress> : nullptr;
    default: return BindMultiply(op);
  }
}

const uint8_t* SecondOperand(const VectorOp& op) {
  if (op.has_vector_operand()) return op.Register(op.vs1);
  // A shift takes its immediate as unsigned, but uses at most five bits, so that is the same.
  if (op.form == kIvi) return kImmediates.At(op.Scalar());
  return op.form == kFvf ? reinterpret_cast<uint8_t*>(op.hart.f + op.vs1)
                         : op.IntegerRegister(op.vs1);
}

Handler Bind(const VectorOp& op, BoundVector& bound) {
  bound.d = op.Register(op.vd);
  if ((op.word & 0x7F) != 0x57) return BindAccess(op, bound);
  if (op.form == kConfigure) return BindConfiguration(op, bound);
  // Only a load or store is ever left half done, so nothing else need resume.
  if (op.hart.vtype == kIllegalType || op.hart.vstart) return nullptr;
  bound.a = op.Register(op.vs2);
  bound.b = SecondOperand(op);
  if (op.form == kFvv || op.form == kFvf) return BindFloatForm(op);
  return op.form == kMvv || op.form == kMvx ? BindMultiplyForm(op) : BindIntegerForm(op);
}

Stop Refuse(const BoundVector&, Hart&, Memory&) { return Stop::kIllegalInstruction; }

}  // namespace

bool HasLegalOperands(const VectorOp& op, uint32_t forms, int result_width, int source_width) {
  const bool gives_mask = result_width == kMaskWidth;
  const Group result = gives_mask ? MaskGroup(op.vd) : op.GroupAt(op.vd, result_width - op.width);
  return forms >> op.form & 1 && (gives_mask || op.CanWrite(result)) &&
         op.GroupAt(op.vs2, source_width - op.width).CanFeed(result) &&
         (forms == kUnary || !op.has_vector_operand() || op.GroupAt(op.vs1).CanFeed(result));
}

void BindVector(BoundVector& bound, Hart& hart, uint32_t word) {
  bound.word = word;
  bound.mode_mask = ~0u;
  const Handler handler = Bind({hart, word}, bound);
  bound.handler = handler ? handler : Refuse;
  bound.mode = VectorModeOf(hart) & bound.mode_mask;
}
