// Vector loads and stores.
#include "isa/execute.h"
#include "isa/vector.h"

namespace {

enum Addressing : uint32_t { kUnitStride, kUnordered, kStrided, kOrdered };
enum UnitStrideKind : uint32_t { kPlain, kWhole = 8, kMask = 11, kFaultOnlyFirst = 16 };

// Any access is `count` segments of `fields` elements, each field in a group of its own.
struct Transfer {
  bool is_store;
  uint32_t count, fields;
  Group data;
  uint32_t stride;
  const uint8_t* offsets = nullptr;  // in place of the stride
  int offset_width = 0;
  bool may_stop_early = false;
};

bool PlanWholeRegisters(const VectorOp& op, int width, Transfer& t) {
  const uint32_t registers = t.fields;
  if (op.is_masked || registers & (registers - 1) || op.vd % registers) return false;
  t = {t.is_store, registers * op.hart.isa.vlen / 8 >> width, 1, {op.vd, width, 0}, 1u << width};
  return !t.is_store || width == 0;
}

bool PlanIndexed(const VectorOp& op, int width, Transfer& t) {
  const Group offsets = op.GroupAt(op.vs2, width - op.width);
  t.data = op.GroupAt(op.vd);
  t.offsets = op.Register(op.vs2);
  t.offset_width = width;
  if (t.is_store) return offsets.IsValid();
  if (t.fields == 1) return offsets.CanFeed(t.data);
  return offsets.IsValid() &&
         (offsets.end() <= op.vd || op.vd + t.fields * t.data.count() <= offsets.first);
}

// False if the instruction is reserved.
bool Plan(const VectorOp& op, Transfer& t) {
  const int width = op.form ? static_cast<int>(op.form) - 4 : 0;
  const uint32_t addressing = op.funct6 & 3, fields = (op.word >> 29) + 1;
  const bool is_store = op.word & 0x20;
  t = {is_store, op.vl, fields, op.GroupAt(op.vd, width - op.width), fields << width};
  if (width > kWidest || op.funct6 & 4) return false;
  if (addressing == kUnitStride && op.vs2 == kWhole) return PlanWholeRegisters(op, width, t);
  if (op.hart.vtype == kIllegalType) return false;

  if (addressing == kStrided) {
    t.stride = op.hart.x[op.vs2];
  } else if (addressing != kUnitStride) {
    if (!PlanIndexed(op, width, t)) return false;
  } else if (op.vs2 == kMask) {
    t.count = (op.vl + 7) / 8;
    t.data = {op.vd, 0, 0};
    return !op.is_masked && width == 0 && fields == 1;
  } else {
    t.may_stop_early = op.vs2 == kFaultOnlyFirst && !is_store;
    if (op.vs2 != kPlain && !t.may_stop_early) return false;
  }
  const uint32_t registers = fields * t.data.count();
  return registers <= 8 && op.vd + registers <= 32 &&
         (is_store ? t.data.IsValid() : op.CanWrite(t.data));
}

void Record(VectorEffect& effect, const Access& access) {
  if (effect.access_count) {
    Access& last = effect.accesses[effect.access_count - 1];
    if (last.region == access.region && last.address + last.length == access.address) {
      last.length += access.length;
      return;
    }
  }
  effect.accesses[effect.access_count++] = access;
}

// False if the transfer is not one plain copy.
bool CopyAtOnce(const VectorOp& op, Memory& memory, const Transfer& t) {
  if (op.is_masked || t.offsets || t.fields > 1 || t.stride != 1u << t.data.width) return false;
  const uint32_t address = op.hart.x[op.vs1], length = t.count << t.data.width;
  const Region* region = memory.Find(address, length);
  if (!region || !length || op.hart.vstart || (t.is_store && region->is_itcm)) return false;
  uint8_t *in_memory = region->At(address), *in_registers = op.Register(op.vd);
  memcpy(t.is_store ? in_memory : in_registers, t.is_store ? in_registers : in_memory, length);
  Record(op.hart.vector_effect, {address, length, region});
  return true;
}

template <typename T>
Stop CopyElement(Hart& hart, Memory& memory, bool is_store, uint32_t address, uint8_t* element) {
  Effect effect;
  uint32_t value = Element<T>(element, 0);
  const Stop stop = is_store ? Store<T>(hart, memory, address, effect, value)
                             : Load<T>(hart, memory, address, effect, value);
  if (stop != Stop::kNone) return stop;
  if (!is_store) SetElement(element, 0, static_cast<T>(value));
  Record(hart.vector_effect, effect.access);
  return stop;
}

template <typename T>
Stop CopyElements(const VectorOp& op, Memory& memory, const Transfer& t) {
  Hart& hart = op.hart;
  uint8_t* const data = op.Register(op.vd);
  const uint32_t base = hart.x[op.vs1], group_bytes = t.data.count() * hart.isa.vlen / 8;
  for (uint32_t i = hart.vstart; i < t.count; ++i) {
    if (!op.IsActive(i)) continue;
    uint32_t address =
        base + (t.offsets ? UnsignedElement(t.offsets, i, t.offset_width) : i * t.stride);
    for (uint32_t field = 0; field < t.fields; ++field, address += sizeof(T)) {
      uint8_t* element = data + field * group_bytes + i * sizeof(T);
      const Stop stop = CopyElement<T>(hart, memory, t.is_store, address, element);
      if (stop == Stop::kNone) continue;
      if (!t.may_stop_early || i == 0) return stop;
      hart.vl = i;
      return Stop::kNone;
    }
  }
  return Stop::kNone;
}

}  // namespace

Stop AccessVectorMemory(const VectorOp& op, Memory& memory) {
  Transfer t = {};
  if (!Plan(op, t)) return Stop::kIllegalInstruction;
  if (CopyAtOnce(op, memory, t)) return Stop::kNone;
  const Stop stop = t.data.width == 0   ? CopyElements<uint8_t>(op, memory, t)
                    : t.data.width == 1 ? CopyElements<uint16_t>(op, memory, t)
                                        : CopyElements<uint32_t>(op, memory, t);
  op.hart.vstart = 0;
  return stop;
}
