// Instructions that take elements across lanes: slides, gathers and moves.
#include "isa/vector.h"

namespace {

bool CanWriteApartFrom(const VectorOp& op, const Group& source) {
  const Group result = op.GroupAt(op.vd);
  return op.CanWrite(result) && source.IsValid() && !source.Overlaps(result);
}

// Sets each active element from `start` on to `value(i)`.
template <typename F>
void Fill(const VectorOp& op, uint32_t start, F value) {
  uint8_t* d = op.Register(op.vd);
  for (uint32_t i = start; i < op.vl; ++i) {
    if (op.IsActive(i)) SetTruncated(d, i, op.width, value(i));
  }
}

uint32_t SourceOrZero(const VectorOp& op, uint64_t i) {
  if (i >= op.vlmax()) return 0;
  return UnsignedElement(op.Register(op.vs2), static_cast<uint32_t>(i), op.width);
}

}  // namespace

bool Gather(const VectorOp& op) {
  const int index_width = op.funct6 == 0x0E ? 1 : op.width;
  if (!CanWriteApartFrom(op, op.GroupAt(op.vs2))) return false;
  if (!op.has_vector_operand()) {
    Fill(op, 0, [value = SourceOrZero(op, op.UnsignedScalar())](uint32_t) { return value; });
    return true;
  }
  if (!CanWriteApartFrom(op, op.GroupAt(op.vs1, index_width - op.width))) return false;
  const uint8_t* indices = op.Register(op.vs1);
  Fill(op, 0,
       [&](uint32_t i) { return SourceOrZero(op, UnsignedElement(indices, i, index_width)); });
  return true;
}

bool Slide(const VectorOp& op) {
  const bool is_up = op.funct6 == 0x0E, inserts = op.form == kMvx || op.form == kFvf;
  const uint32_t scalar = op.UnsignedScalar();
  if (!op.CanWrite(op.GroupAt(op.vd)) || !op.GroupAt(op.vs2).IsValid()) return false;
  if (is_up && op.vd == op.vs2) return false;
  if (inserts && is_up) {
    Fill(op, 0, [&](uint32_t i) { return i ? SourceOrZero(op, i - 1) : scalar; });
  } else if (inserts) {
    Fill(op, 0, [&](uint32_t i) { return i + 1 < op.vl ? SourceOrZero(op, i + 1) : scalar; });
  } else if (is_up) {
    Fill(op, scalar, [&](uint32_t i) { return SourceOrZero(op, i - scalar); });
  } else {
    Fill(op, 0, [&](uint32_t i) { return SourceOrZero(op, uint64_t{i} + scalar); });
  }
  return true;
}

bool Compress(const VectorOp& op) {
  if (op.is_masked || !CanWriteApartFrom(op, op.GroupAt(op.vs2)) ||
      !CanWriteApartFrom(op, MaskGroup(op.vs1))) {
    return false;
  }
  for (uint32_t i = 0, kept = 0; i < op.vl; ++i) {
    if (!Bit(op.Register(op.vs1), i)) continue;
    SetTruncated(op.Register(op.vd), kept++, op.width, SourceOrZero(op, i));
  }
  return true;
}

bool MoveRegisters(const VectorOp& op) {
  const uint32_t count = op.vs1 + 1;
  if (op.is_masked || count > 8 || (count | op.vd | op.vs2) & (count - 1)) return false;
  memmove(op.Register(op.vd), op.Register(op.vs2), count * op.hart.isa.vlen / 8);
  return true;
}

bool MoveFromScalar(const VectorOp& op) {
  if (op.is_masked || op.vs2) return false;
  if (op.vl) SetTruncated(op.Register(op.vd), 0, op.width, op.Scalar());
  return true;
}

bool MoveToScalar(const VectorOp& op) {
  if (op.is_masked) return false;
  const uint32_t value = SignedElement(op.Register(op.vs2), 0, op.width);
  (op.form == kFvv ? op.hart.f[op.vd] : op.hart.x[op.vd ? op.vd : kDiscard]) = value;
  return true;
}
