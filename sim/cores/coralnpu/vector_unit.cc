#include "cores/coralnpu/vector_unit.h"

namespace coralnpu {

namespace {

// clang-format off
enum class Kind : uint8_t {
  kLogic, kAdd, kCompare, kMultiply, kDivide, kReduce, kSlide, kGather, kCompress,
  kMaskLogic, kExtend, kMoveWhole, kScalarMove, kMaskUnary,
};
// clang-format on

// What is wide has elements of twice SEW.
enum Trait : uint8_t { kWideResult = 1, kWideSource = 2, kWideSum = 4, kAccumulates = 8 };

struct Class {
  Kind kind;
  uint8_t traits = 0;
};

constexpr Class IntegerClass(uint32_t funct6) {
  using enum Kind;
  if (funct6 <= 0x07) return {kAdd};
  if (funct6 <= 0x0B) return {kLogic};
  if (funct6 == 0x0C) return {kGather};
  if (funct6 <= 0x0F) return {kSlide};
  if (funct6 == 0x10 || funct6 == 0x12) return {kAdd};  // with carry
  if (funct6 == 0x17) return {kLogic};                  // merge and move
  if (funct6 <= 0x1F) return {kCompare};                // and carry out
  if (funct6 <= 0x23) return {kAdd};                    // saturating
  if (funct6 == 0x27) return {kMultiply};
  if (funct6 <= 0x2B) return {kLogic};               // shifts
  if (funct6 <= 0x2F) return {kLogic, kWideSource};  // narrowing shifts and clips
  return {kReduce, kWideSum};
}

constexpr Class MultiplyClass(uint32_t funct6) {
  using enum Kind;
  if (funct6 <= 0x07) return {kReduce};
  if (funct6 <= 0x0B) return {kAdd};  // averaging
  if (funct6 <= 0x0F) return {kSlide};
  if (funct6 == 0x10) return {kScalarMove};
  if (funct6 == 0x12) return {kExtend};
  if (funct6 == 0x14) return {kMaskUnary};
  if (funct6 == 0x17) return {kCompress};
  if (funct6 <= 0x1F) return {kMaskLogic};
  if (funct6 <= 0x23) return {kDivide};
  if (funct6 <= 0x27) return {kMultiply};
  if (funct6 <= 0x2F) return {kMultiply, kAccumulates};
  if (funct6 <= 0x33) return {kAdd, kWideResult};
  if (funct6 <= 0x37) return {kAdd, kWideResult | kWideSource};
  if (funct6 <= 0x3B) return {kMultiply, kWideResult};
  return {kMultiply, kWideResult | kAccumulates};
}

enum Format : uint32_t { kOpIvv = 0, kOpMvv = 2, kOpIvi = 3, kOpIvx = 4, kOpMvx = 6 };

struct ClassTable {
  Class by_format[8][64] = {};

  constexpr ClassTable() {
    for (uint32_t format = 0; format < 8; ++format) {
      for (uint32_t funct6 = 0; funct6 < 64; ++funct6) {
        by_format[format][funct6] =
            format == kOpMvv || format == kOpMvx ? MultiplyClass(funct6) : IntegerClass(funct6);
      }
    }
    by_format[kOpIvv][0x0E] = {Kind::kGather};
    by_format[kOpIvi][0x27] = {Kind::kMoveWhole};
  }
};

constexpr ClassTable kClasses;

Class ClassOf(VectorWord word) { return kClasses.by_format[word.funct3()][word.funct6()]; }

constexpr uint32_t kPopulationCount = 0x10, kIota = 0x10, kIndex = 0x11;  // in the vs1 field

int LmulShift(uint32_t vtype) { return static_cast<int32_t>(vtype << 29) >> 29; }
uint32_t SewShift(uint32_t vtype) { return vtype >> 3 & 3; }

// vcpop goes through all of VLMAX, with as many bits in a step as a register has halfwords.
uint32_t CountingSteps(uint32_t vtype) {
  const int shift = LmulShift(vtype) + 1 - static_cast<int>(SewShift(vtype));
  return shift > 0 ? 1u << shift : 1;
}

// The scalar core itself reads vl, vtype or vstart to dispatch these.
bool NeedsConfiguration(VectorWord word) {
  if (word.is_memory()) return true;
  if (word.funct3() != kOpMvv) return false;
  // The RTL looks for the widening sums in this format, where their codes are vwaddu's and vwadd's.
  if (word.funct6() == 0x30 || word.funct6() == 0x31) return true;
  switch (ClassOf(word).kind) {
    case Kind::kReduce:
    case Kind::kCompress: return true;
    case Kind::kScalarMove: return word.vs1() != 0;
    case Kind::kMaskUnary: return word.vs1() != kIndex;
    default: return false;
  }
}

// Neighbours in a row share it, but an element that repeats an address has to have its own turn.
uint32_t StridedCycles(const VectorEffect& effect, const LoadStoreUnit& unit) {
  uint32_t cycles = 0;
  for (uint32_t i = 0; i < effect.access_count; ++i) {
    const Access& access = effect.accesses[i];
    cycles += unit.Cycles(access);
    if (i == 0) continue;
    const Access& last = effect.accesses[i - 1];
    if (access.address != last.address &&
        unit.Row(access.address) == unit.Row(last.address + last.length - 1)) {
      cycles -= unit.RowCycles(*access.region);
    }
  }
  return cycles;
}

// One row serves all the elements of a register that lie in it, in whatever order.
uint32_t IndexedCycles(const VectorEffect& effect, const LoadStoreUnit& unit,
                       uint32_t register_bytes) {
  uint32_t rows[kMaxVlen / 8], row_count = 0, bytes = 0, cycles = 0;
  for (uint32_t i = 0; i < effect.access_count; ++i) {
    const Access& access = effect.accesses[i];
    bool is_shared = false;
    for (uint32_t j = 0; j < row_count; ++j) is_shared |= rows[j] == unit.Row(access.address);
    cycles += unit.Cycles(access) - is_shared * unit.RowCycles(*access.region);
    rows[row_count++] = unit.Row(access.address + access.length - 1);
    bytes += access.length;
    if (bytes >= register_bytes) row_count = bytes = 0;
  }
  return cycles;
}

// A register group. Micro-op n uses the register `first + (n >> shift)`.
struct Group {
  static constexpr uint32_t kOneRegister = 8;

  uint32_t first, shift;
  bool is_read;

  uint32_t At(uint32_t part) const { return (first + (part >> shift)) & 31; }
};

}  // namespace

struct VectorUnit::Operands {
  uint32_t parts;
  Group vd, vs1, vs2;
  bool writes = true;
};

VectorUnit::VectorUnit(const Parameters& parameters, uint32_t vlen)
    : p_(parameters),
      register_shift_(vlen < 8 ? 0 : __builtin_ctz(vlen / 8)),
      alus_{p_.vector_alus, p_.vector_wide_station},
      multipliers_{p_.vector_multipliers, p_.vector_wide_station},
      reducer_{1, p_.vector_narrow_station},
      divider_{1, p_.vector_narrow_station},
      handshakes_{1, p_.vector_narrow_station} {}

Time VectorUnit::Accepts(VectorWord word, Time earliest) const {
  const Time time = Later(earliest, decodes_.Back(p_.vector_command_queue) + 1);
  // The configuration cannot be read in the cycle after any vector instruction was handed over.
  const bool is_unsettled =
      time == handed_over_ ? is_configuration_unsettled_ : time == handed_over_ + 1;
  return is_unsettled && NeedsConfiguration(word) ? handed_over_ + 2 : time;
}

Time VectorUnit::Issue(VectorWord word, const VectorEffect& effect, Time time,
                       LoadStoreUnit& load_store) {
  if (time != handed_over_) is_configuration_unsettled_ = time == handed_over_ + 1;
  handed_over_ = time;
  if (word.is_configuration()) {
    is_configuration_unsettled_ = true;
    return time + p_.latency_alu;
  }
  const Time has_room = splits_.Back(p_.vector_decoded_queue) + 1;
  const Time has_turn = decodes_.Back(p_.vector_decode_width) + 1;
  const Time decoded = Later(time + p_.vector_to_decode, Later(has_room, has_turn));
  decodes_.Push(decoded);
  Time earliest = decoded + p_.vector_to_dispatch;
  if (word.is_masked()) earliest = Later(earliest, ready_[0]);
  if (!word.is_memory()) Compute(word, effect, earliest);
  const Time done =
      word.is_memory() ? Transfer(word, effect, time + 1, earliest, load_store) : retired_;
  // It leaves the queue of decoded instructions when its last micro-op fits in theirs.
  splits_.Push(Later(decoded, dispatches_.Back(p_.vector_micro_op_queue + 1)) + 1);
  return done;
}

// The core runs with the least LMUL that holds vl. `width` is log2 of an element's bytes.
uint32_t VectorUnit::GroupSize(uint32_t elements, uint32_t width) const {
  const uint32_t last = elements ? ((elements << width) - 1) >> register_shift_ : 0;
  return last ? 2u << (31 - __builtin_clz(last)) : 1;
}

[[gnu::always_inline]] inline Time VectorUnit::Dispatch(Time earliest, uint32_t reads) {
  const bool is_full =
      slots_used_ == p_.vector_dispatch_width || ports_used_ + reads > p_.vector_read_ports;
  const Time has_room = retirements_.Back(p_.vector_reorder_buffer) + 1;
  const Time time = Later(Later(earliest, has_room), dispatched_ + is_full);
  if (time != dispatched_) slots_used_ = ports_used_ = 0;
  ++slots_used_;
  ports_used_ += reads;
  dispatches_.Push(time);
  return dispatched_ = time;
}

[[gnu::always_inline]] inline Time VectorUnit::DispatchPart(const Operands& operands, uint32_t part,
                                                            Time earliest) {
  const auto& [parts, vd, vs1, vs2, writes] = operands;
  if (vd.is_read) earliest = Later(earliest, ready_[vd.At(part)]);
  if (vs1.is_read) earliest = Later(earliest, ready_[vs1.At(part)]);
  if (vs2.is_read) earliest = Later(earliest, ready_[vs2.At(part)]);
  return Dispatch(earliest, vd.is_read + vs1.is_read + vs2.is_read);
}

// Gives when the result is ready. In one unit, a quick micro-op cannot overtake a slow one.
[[gnu::always_inline]] inline Time VectorUnit::Execute(Station& station, Time dispatched,
                                                       uint32_t latency, uint32_t units) {
  const Time start = Later(dispatched, station.starts.Back(units)) + 1;
  const Time ready = Later(start + latency - 1, station.results.Back(units) + 1);
  station.starts.Push(start);
  station.results.Push(ready);
  Retire(ready);
  return ready;
}

// A reader waits for every write to its register that is under way, not only for the last.
inline void VectorUnit::Write(uint32_t vd, Time ready) { ready_[vd] = Later(ready_[vd], ready); }

[[gnu::always_inline]] inline void VectorUnit::Retire(Time ready) {
  retired_ = Later(Later(retired_, ready), retirements_.Back(p_.vector_retire_width) + 1);
  retirements_.Push(retired_);
}

void VectorUnit::Compute(VectorWord word, const VectorEffect& effect, Time earliest) {
  const auto [kind, traits] = ClassOf(word);
  const uint32_t doubles = (traits & (kWideResult | kWideSource)) != 0;
  const bool has_vs1 = word.funct3() == kOpIvv || word.funct3() == kOpMvv;
  const bool is_move = word.funct6() == 0x17 && !word.is_masked();
  Operands operands = {
      GroupSize(effect.vl, SewShift(effect.vtype) + doubles),
      {word.vd(), traits & kWideResult ? 0 : doubles, (traits & kAccumulates) != 0},
      {word.vs1(), doubles, has_vs1},
      {word.vs2(), traits & kWideSource ? 0 : doubles, !is_move}};
  auto& [parts, vd, vs1, vs2, writes] = operands;
  switch (kind) {
    case Kind::kLogic: break;
    case Kind::kAdd: return Elementwise(operands, alus_, p_.vector_latency_add, earliest);
    case Kind::kMultiply:
      return Elementwise(operands, multipliers_, p_.vector_latency_multiply, earliest);
    case Kind::kDivide: return Divide(operands, effect.largest_dividend, earliest);
    case Kind::kCompare: vd.shift = Group::kOneRegister; return Compare(operands, earliest);
    case Kind::kReduce:
      vs1.shift = Group::kOneRegister;
      vd.shift = Group::kOneRegister;
      return Reduce(operands, traits & kWideSum ? 2 : 1, earliest);
    case Kind::kSlide: return Permute(operands, 2, 1, earliest);
    case Kind::kGather: {
      // The indices are not known here, so a vector of them is taken to reach the whole group.
      const uint32_t sources = has_vs1 ? parts : 1;
      return Permute(operands, sources, sources, earliest);
    }
    case Kind::kCompress: {
      // A step for each chosen element. The mask is not known here, so half are taken to be.
      const uint32_t steps = effect.vl / parts / 2 + 1;
      vs1.shift = Group::kOneRegister;
      return Permute(operands, steps, steps, earliest);
    }
    case Kind::kMaskLogic: parts = 1; break;
    case Kind::kExtend:
      vs1.is_read = false;
      vs2.shift = 4 - (word.vs1() >> 1 & 3);
      break;
    case Kind::kMoveWhole: parts = (word.vs1() & 7) + 1; break;
    case Kind::kScalarMove:
      parts = 1;
      vs1.is_read = false;
      vs2.is_read = has_vs1;
      writes = !has_vs1;
      if (!has_vs1 || word.vs1() != kPopulationCount) break;
      return Reduce(operands, CountingSteps(effect.vtype), earliest);
    case Kind::kMaskUnary:
      vs1.is_read = false;
      vs2 = {word.vs2(), Group::kOneRegister, word.vs1() != kIndex};
      if (word.vs1() < kIota) parts = 1;
      if (word.vs1() != kIota) break;
      return Reduce(operands, 1, earliest);
  }
  Elementwise(operands, alus_, p_.vector_latency_logic, earliest);
}

void VectorUnit::Elementwise(const Operands& operands, Station& station, uint32_t latency,
                             Time earliest) {
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched = DispatchPart(operands, part, Later(earliest, station.has_room()));
    const Time ready = Execute(station, dispatched, latency, station.units);
    if (operands.writes) Write(operands.vd.At(part), ready);
  }
}

// One ALU does it all, and the last micro-op merges the bits into the old mask.
void VectorUnit::Compare(Operands operands, Time earliest) {
  Time ready = 0;
  for (uint32_t part = 0; part < operands.parts; ++part) {
    operands.vd.is_read = part + 1 == operands.parts;
    const Time dispatched = DispatchPart(operands, part, Later(earliest, alus_.has_room()));
    ready = Execute(alus_, dispatched, p_.vector_latency_add, 1);
  }
  Write(operands.vd.first, ready);
}

// Each micro-op holds the unit for `steps`. A partial sum stays inside the unit.
void VectorUnit::Reduce(const Operands& operands, uint32_t steps, Time earliest) {
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched = DispatchPart(operands, part, Later(earliest, reducer_.has_room()));
    const Time last_step = Later(dispatched, reducer_.starts.Back(1)) + steps - 1;
    const Time ready = Execute(reducer_, last_step, p_.vector_latency_reduce, 1);
    const bool is_partial = operands.vd.shift && part + 1 < operands.parts;
    if (operands.writes && !is_partial) Write(operands.vd.At(part), ready);
  }
}

void VectorUnit::Divide(const Operands& operands, uint32_t dividend, Time earliest) {
  const uint32_t bits = 32 - static_cast<uint32_t>(__builtin_clz(dividend | 1));
  const uint32_t busy = p_.vector_divide_setup + (bits - 1) / p_.vector_divide_bits_per_cycle + 1;
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched = DispatchPart(operands, part, Later(earliest, divider_.has_room()));
    const Time taken = Later(dispatched, divider_free_);
    divider_free_ = taken + busy;
    Write(operands.vd.At(part), Execute(divider_, taken, busy + p_.vector_latency_divide, 1));
  }
}

// It reads the register file itself, a register in each step, so all before it must have retired.
void VectorUnit::Permute(Operands operands, uint32_t steps, uint32_t last_steps, Time earliest) {
  operands.vs2.is_read = false;
  Time free = retired_;
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched = DispatchPart(operands, part, Later(earliest, reducer_.has_room()));
    const Time taken = Later(dispatched, free);
    const uint32_t busy = part + 1 == operands.parts ? last_steps : steps;
    free = taken + busy + 1;
    Write(operands.vd.At(part), Execute(reducer_, taken, busy + p_.vector_latency_permute, 1));
  }
}

// The load/store unit starts on its own, from `queued` on, and meets each micro-op at its register.
Time VectorUnit::Transfer(VectorWord word, const VectorEffect& effect, Time queued, Time earliest,
                          LoadStoreUnit& load_store) {
  constexpr uint32_t kWholeRegisters = 8, kMaskBytes = 11;
  const bool is_store = word.bits & 0x20, is_indexed = word.funct6() & 1;
  const uint32_t form = word.funct6() & 3 ? 0 : word.vs2();
  const uint32_t encoded_width = word.funct3() ? word.funct3() - 4 : 0;
  const uint32_t encoded_group = GroupSize(effect.vl, encoded_width);
  uint32_t fields = (word.bits >> 29) + 1;
  uint32_t registers = is_indexed ? GroupSize(effect.vl, SewShift(effect.vtype)) : encoded_group;
  if (form == kWholeRegisters) registers = fields, fields = 1;
  if (form == kMaskBytes) registers = 1;
  const uint32_t parts = is_indexed && encoded_group > registers ? encoded_group : registers;
  const uint32_t part_shift = __builtin_ctz(parts);
  const Group index = {word.vs2(), part_shift - __builtin_ctz(encoded_group), is_indexed};

  // A field's registers start at a multiple of the group that vtype asks for, whatever vl is.
  const int emul = LmulShift(effect.vtype) +
                   (is_indexed ? 0 : static_cast<int>(encoded_width - SewShift(effect.vtype)));
  const uint32_t field_shift = emul > 0 ? emul : 0;

  const uint32_t cycles = is_indexed ? IndexedCycles(effect, load_store, 1u << register_shift_)
                                     : StridedCycles(effect, load_store);
  const bool shakes_hands = is_store || is_indexed || word.is_masked();
  const Time start = load_store.Serve(queued, 0);
  const Time first_handshake = start + p_.vector_memory_handshake;
  // A segment's fields all have to be there before its first row can be stored.
  Time rows_done = start + (is_store ? p_.vector_memory_handshake + fields - 1 : 0), answered = 0;
  uint32_t cycles_done = 0;
  for (uint32_t part = 0; part < parts; ++part) {
    const uint32_t cycles_due = (cycles * (part + 1) + parts - 1) >> part_shift;
    for (uint32_t field = 0; field < fields; ++field) {
      const Group data = {word.vd() + (field << field_shift), part_shift - __builtin_ctz(registers),
                          is_store};
      Time has_room = Later(earliest, transfers_.Back(p_.vector_memory_pending) + 1);
      if (shakes_hands) has_room = Later(has_room, handshakes_.has_room());
      const Time dispatched = DispatchPart({parts, data, {}, index}, part, has_room);
      if (shakes_hands) {
        const Time met = Later(Later(dispatched, handshakes_.starts.Back(1)) + 1, first_handshake);
        handshakes_.starts.Push(met);
        rows_done = Later(rows_done, met);
      }
      rows_done += cycles_due - cycles_done;
      cycles_done = cycles_due;
      answered = Later(rows_done + p_.load_store_load, answered + !is_store);
      answered = Later(answered, transfers_.Back(p_.vector_memory_results) + 1);
      const Time taken = Later(answered, dispatched) + 1;
      transfers_.Push(taken);
      const Time ready = taken + p_.vector_memory_write_back - 1;
      if (!is_store) Write(data.At(part), ready);
      Retire(ready);
    }
  }
  load_store.HoldUntil(answered);
  return is_store ? answered : retired_;  // the scalar core hears of a store directly
}

}  // namespace coralnpu
