// Vector loads and stores. The common ones have handlers of their own, which leave anything odd,
// such as a fault or a device, to the one that can do every access element by element.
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

[[gnu::noinline]] Stop AccessAny(const BoundVector& bound, Hart& hart, Memory& memory) {
  const VectorOp op = {hart, bound.word};
  Transfer t = {};
  Plan(op, t);
  const Stop stop = t.data.width == 0   ? CopyElements<uint8_t>(op, memory, t)
                    : t.data.width == 1 ? CopyElements<uint16_t>(op, memory, t)
                                        : CopyElements<uint32_t>(op, memory, t);
  op.hart.vstart = 0;
  return stop;
}

// Most lengths are a few whole registers, for which a call of memcpy would be most of the time.
[[gnu::always_inline]] inline void CopyBytes(uint8_t* to, const uint8_t* from, size_t length) {
  if (length == 8) return void(memcpy(to, from, 8));
  if (length % 16) return void(memcpy(to, from, length));
#pragma clang loop unroll(disable)
  for (size_t at = 0; at < length; at += 16) memcpy(to + at, from + at, 16);
}

// The constant is the length in bytes if that is fixed, and otherwise the width of an element.
template <bool kIsStore, bool kHasFixedLength>
Stop AccessAtOnce(const BoundVector& bound, Hart& hart, Memory& memory) {
  const uint32_t address = Element<uint32_t>(bound.b, 0);
  const uint32_t length = kHasFixedLength ? bound.constant : hart.vl << bound.constant;
  const Region* region = memory.Find(address, length);
  if (!region || !length || (kIsStore && region->is_itcm)) [[unlikely]]
    return AccessAny(bound, hart, memory);
  hart.vector_effect.accesses[0] = {address, length, region};
  hart.vector_effect.access_count = 1;
  uint8_t* in_memory = region->At(address);
  CopyBytes(kIsStore ? in_memory : bound.d, kIsStore ? bound.d : in_memory, length);
  return Stop::kNone;
}

// With a stride, or fields, or both. The constant is the bytes from one field's group to the next.
template <bool kIsStore, typename T>
Stop AccessSegments(const BoundVector& bound, Hart& hart, Memory& memory) {
  const uint32_t base = Element<uint32_t>(bound.b, 0), count = hart.vl;
  const uint32_t fields = (bound.word >> 29) + 1, length = fields * sizeof(T);
  const int64_t stride = bound.a ? Element<int32_t>(bound.a, 0) : int64_t{length};
  const int64_t reach = stride * (count - 1), span = (reach < 0 ? -reach : reach) + length;
  if (!count || span > INT32_MAX) return AccessAny(bound, hart, memory);
  const uint32_t lowest = static_cast<uint32_t>(reach < 0 ? base + reach : base);
  const Region* region = memory.Find(lowest, static_cast<uint32_t>(span));
  if (!region || (kIsStore && (region->is_itcm || hart.tohost - lowest < span))) {
    return AccessAny(bound, hart, memory);
  }

  uint8_t *const in_memory = region->At(base), *const data = bound.d;
  const size_t group_bytes = bound.constant;
  auto copy = [&](int64_t i, size_t field) {
    uint8_t *there = in_memory + i * stride + field * sizeof(T),
            *here = data + field * group_bytes + i * sizeof(T);
    memcpy(kIsStore ? there : here, kIsStore ? here : there, sizeof(T));
  };
  if (kIsStore && fields > 1) {  // segments may overlap, and then the later one wins
    for (uint32_t i = 0; i < count; ++i) {
#pragma clang loop vectorize(disable) unroll(disable)
      for (uint32_t field = 0; field < fields; ++field) copy(i, field);
    }
  } else {
    for (uint32_t field = 0; field < fields; ++field) {
#pragma clang loop vectorize(disable) unroll(disable)
      for (uint32_t i = 0; i < count; ++i) copy(i, field);
    }
  }

  VectorEffect& effect = hart.vector_effect;
  const uint32_t pieces = stride == length ? 1 : count;
  const uint32_t piece_length = stride == length ? count * length : length;
  for (uint32_t i = 0; i < pieces; ++i) {
    effect.accesses[i] = {static_cast<uint32_t>(base + i * stride), piece_length, region};
  }
  effect.access_count = pieces;
  return Stop::kNone;
}

template <bool kIsStore>
Handler BindUnmasked(const VectorOp& op, const Transfer& t, BoundVector& bound) {
  const bool is_strided = (op.funct6 & 3) == kStrided;
  if (is_strided || t.fields > 1) {
    bound.a = is_strided ? op.IntegerRegister(op.vs2) : nullptr;
    bound.constant = t.data.count() * op.hart.isa.vlen / 8;
    if (t.data.width == 0) return AccessSegments<kIsStore, uint8_t>;
    return t.data.width == 1 ? AccessSegments<kIsStore, uint16_t>
                             : AccessSegments<kIsStore, uint32_t>;
  }
  if (op.vs2 == kMask) return AccessAny;
  bound.constant = op.vs2 == kWhole ? t.count << t.data.width : t.data.width;
  return op.vs2 == kWhole ? AccessAtOnce<kIsStore, true> : AccessAtOnce<kIsStore, false>;
}

}  // namespace

Handler BindAccess(const VectorOp& op, BoundVector& bound) {
  Transfer t = {};
  if (!Plan(op, t)) return nullptr;
  if (op.is_masked || t.offsets || op.hart.vstart) return AccessAny;
  bound.b = op.IntegerRegister(op.vs1);
  return t.is_store ? BindUnmasked<true>(op, t, bound) : BindUnmasked<false>(op, t, bound);
}
