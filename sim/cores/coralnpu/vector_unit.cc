#include "cores/coralnpu/vector_unit.h"

namespace coralnpu {
namespace {

// A register group. Micro-op n uses the register `first + (n >> shift)`.
struct Group {
  static constexpr uint32_t kOneRegister = 8;

  uint32_t first, shift;
  bool is_read;

  uint32_t At(uint32_t part) const { return (first + (part >> shift)) & 31; }
};

// When a queue gave back the entry for a new user, if `unpushed` others have come since its last.
Time RoomIn(const Releases& queue, uint32_t entries, uint32_t unpushed) {
  return queue.Back(entries > unpushed ? entries - unpushed : 1);
}

}  // namespace

struct VectorUnit::Operands {
  uint32_t parts;
  Group vd, vs1, vs2;
  bool writes = true;
};

VectorUnit::VectorUnit(const Parameters& parameters)
    : p_(parameters),
      alus_{p_.vector_alus, p_.vector_wide_station},
      multipliers_{p_.vector_multipliers, p_.vector_wide_station},
      float_units_{p_.vector_float_units, p_.vector_wide_station},
      reducer_{1, p_.vector_narrow_station},
      divider_{1, p_.vector_narrow_station},
      handshakes_{1, p_.vector_narrow_station} {}

Time VectorUnit::Accepts(VectorWord word, Time earliest) const {
  const Time time = Later(earliest, HasRoom());
  // The configuration cannot be read in the cycle after any vector instruction was handed over.
  const bool is_unsettled =
      time == handed_over_ ? is_configuration_unsettled_ : time == handed_over_ + 1;
  return is_unsettled && word.NeedsConfiguration() ? handed_over_ + 2 : time;
}

Time VectorUnit::Issue(VectorWord word, const VectorWork& work, Time time,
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
  // One that only queues behind the last is late for the same reason.
  if (dispatched_ <= earliest) cause_ = word.is_memory() ? Stall::kLoadStore : Stall::kVector;
  has_awaited_source_ = false;
  if (word.is_masked()) earliest = Await(0, earliest, 0);
  if (!word.is_memory()) Compute(word, work, earliest);
  const Time done =
      word.is_memory() ? Transfer(word, work, time + 1, earliest, load_store) : retired_;
  // It leaves the queue of decoded instructions when its last micro-op fits in theirs.
  splits_.Push(Later(decoded, dispatches_.Back(p_.vector_micro_op_queue + 1)) + 1);
  return done;
}

[[gnu::always_inline]] inline Time VectorUnit::Dispatch(Time earliest, uint32_t reads) {
  const bool is_full =
      slots_used_ == p_.vector_dispatch_width || ports_used_ + reads > p_.vector_read_ports;
  // An entry of the reorder buffer can be taken again in the cycle in which it retires
  // (b_soundstream_rvv, region 0).
  const Time has_room = retirements_.Back(p_.vector_reorder_buffer);
  const Time time = Later(Later(earliest, has_room), dispatched_ + is_full);
  if (time != dispatched_) slots_used_ = ports_used_ = 0;
  ++slots_used_;
  ports_used_ += reads;
  dispatches_.Push(time);
  return dispatched_ = time;
}

// A late source is to blame only if the unit, which could start at `unit_free`, idles for it.
inline Time VectorUnit::Await(uint32_t source, Time earliest, Time unit_free) {
  if (ready_[source] > Later(Later(earliest, dispatched_), unit_free)) {
    cause_ = producer_[source];
    has_awaited_source_ = true;
  }
  return Later(earliest, ready_[source]);
}

[[gnu::always_inline]] inline Time VectorUnit::DispatchPart(const Operands& operands, uint32_t part,
                                                            Time earliest, Time unit_free) {
  const auto& [parts, vd, vs1, vs2, writes] = operands;
  if (vd.is_read) earliest = Await(vd.At(part), earliest, unit_free);
  if (vs1.is_read) earliest = Await(vs1.At(part), earliest, unit_free);
  if (vs2.is_read) earliest = Await(vs2.At(part), earliest, unit_free);
  const Time time = Dispatch(earliest, vd.is_read + vs1.is_read + vs2.is_read);
  if (unit_free >= time && !has_awaited_source_) cause_ = Stall::kVectorBusy;
  return time;
}

// Gives when the result is ready. In one unit, a quick micro-op cannot overtake a slow one.
[[gnu::always_inline]] inline Time VectorUnit::Execute(Station& station, Time dispatched,
                                                       uint32_t latency, uint32_t units) {
  const Time start = Later(dispatched, station.starts.Back(units)) + 1;
  const Time ready = Later(start + latency - 1, station.results.Back(units) + 1);
  station.starts.Push(start);
  station.results.Push(ready);
  return ready;
}

// A reader waits for every write to its register that is under way, not only for the last.
inline void VectorUnit::Write(uint32_t vd, Time ready, Stall producer) {
  if (ready > ready_[vd]) producer_[vd] = producer;
  ready_[vd] = Later(ready_[vd], ready);
}

[[gnu::always_inline]] inline void VectorUnit::Retire(Time ready) {
  retired_ = Later(Later(retired_, ready), retirements_.Back(p_.vector_retire_width) + 1);
  retirements_.Push(retired_);
}

void VectorUnit::Compute(VectorWord word, const VectorWork& work, Time earliest) {
  using enum VectorKind;
  using enum VectorClass::Trait;
  const auto [kind, traits] = word.Class();
  const uint32_t doubles = (traits & (kWideResult | kWideSource)) != 0;
  const bool is_move = word.funct6() == 0x17 && !word.is_masked();
  Operands operands = {
      work.parts,
      {word.vd(), traits & kWideResult ? 0 : doubles, (traits & kAccumulates) != 0},
      {word.vs1(), doubles, word.has_vs1() && !(traits & kUnary)},
      {word.vs2(), traits & kWideSource ? 0 : doubles, !is_move}};
  auto& [parts, vd, vs1, vs2, writes] = operands;
  switch (kind) {
    case kLogic:
    case kMaskLogic:
    case kMoveWhole: break;
    case kAdd: return Elementwise(operands, alus_, p_.vector_latency_add, earliest);
    case kMultiply:
      return Elementwise(operands, multipliers_, p_.vector_latency_multiply, earliest);
    case kFloat: return Elementwise(operands, float_units_, p_.vector_latency_float, earliest);
    case kFloatEstimate:
      return Elementwise(operands, float_units_, p_.vector_latency_float_estimate, earliest);
    case kDivide:
    case kFloatDivide: return Divide(operands, work, earliest);
    case kCompare: return Compare(operands, alus_, p_.vector_latency_add, earliest);
    case kFloatCompare: return Compare(operands, float_units_, p_.vector_latency_float, earliest);
    case kReduce:
      vd.shift = Group::kOneRegister;
      return Reduce(operands, traits & kWideSum ? 2 : 1, earliest);
    case kFloatReduce: return ReduceFloats(operands, work, earliest);
    case kSlide:
    case kGather:
    case kCompress:
      vd.shift = work.data_shift;
      vs1.shift = kind == kCompress ? Group::kOneRegister : work.index_shift;
      return Permute(operands, work, earliest);
    case kExtend:
      vs1.is_read = false;
      vs2.shift = 4 - (word.vs1() >> 1 & 3);
      break;
    case kScalarMove:
      // A move from a scalar waits for v0, which its unused vs2 field names (v_vmv_s_x_e32m4).
      earliest = Await(word.vs2(), earliest, 0);
      vs1.is_read = false;
      vs2.is_read = word.has_vs1();
      writes = !word.has_vs1();
      if (!work.priced_parts) break;
      return Reduce(operands, work.part[0].cycles, earliest);  // vcpop
    case kMaskUnary:
      vs1.is_read = false;
      vs2 = {word.vs2(), Group::kOneRegister, word.vs1() != VectorWord::kIndex};
      if (word.vs1() != VectorWord::kIota) break;
      return Reduce(operands, 1, earliest);
  }
  Elementwise(operands, alus_, p_.vector_latency_logic, earliest);
}

void VectorUnit::Elementwise(const Operands& operands, Station& station, uint32_t latency,
                             Time earliest) {
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched = DispatchPart(operands, part, Later(earliest, station.has_room()),
                                         station.starts.Back(station.units));
    const Time ready = Execute(station, dispatched, latency, station.units);
    if (operands.writes) Write(operands.vd.At(part), ready);
    Retire(ready);
  }
}

// The first unit does it all. Only the last micro-op, which merges the bits into the old mask,
// enters the reorder buffer.
void VectorUnit::Compare(Operands operands, Station& station, uint32_t latency, Time earliest) {
  operands.vd.shift = Group::kOneRegister;
  Time ready = 0;
  for (uint32_t part = 0; part < operands.parts; ++part) {
    operands.vd.is_read = part + 1 == operands.parts;
    const Time dispatched =
        DispatchPart(operands, part, Later(earliest, station.has_room()), station.starts.Back(1));
    ready = Execute(station, dispatched, latency, 1);
  }
  Write(operands.vd.first, ready);
  Retire(ready);
}

// Each micro-op holds the unit for `cycles`. A partial sum stays inside the unit.
void VectorUnit::Reduce(Operands operands, uint32_t cycles, Time earliest) {
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched =
        DispatchPart(operands, part, Later(earliest, reducer_.has_room()), reducer_.starts.Back(1));
    operands.vs1.is_read = false;
    const Time last_step = Later(dispatched, reducer_.starts.Back(1)) + cycles - 1;
    const Time ready = Execute(reducer_, last_step, p_.vector_latency_reduce, 1);
    if (operands.vd.shift && part + 1 < operands.parts) continue;
    if (operands.writes) Write(operands.vd.At(part), ready);
    Retire(ready);
  }
}

// It shares the queue of the integer reductions, but is a unit of its own.
void VectorUnit::ReduceFloats(Operands operands, const VectorWork& work, Time earliest) {
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched = DispatchPart(operands, part, Later(earliest, reducer_.has_room()),
                                         Later(float_reducer_free_, 1) - 1);
    operands.vs1.is_read = false;
    const Time start = Later(Later(dispatched, reducer_.starts.Back(1)) + 1, float_reducer_free_);
    reducer_.starts.Push(start);
    float_reducer_free_ = start + work.part[part].cycles;
  }
  const Time ready = float_reducer_free_ + p_.vector_float_reduce_result;
  Write(operands.vd.first, ready);
  Retire(ready);
}

// The integer and the float divider share a queue. The float one always takes its full
// time here (v_vfdiv_e32m4), though the RTL's stops early if every lane's result is exact.
void VectorUnit::Divide(const Operands& operands, const VectorWork& work, Time earliest) {
  Time& free = work.priced_parts ? divider_free_ : float_divider_free_;
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched =
        DispatchPart(operands, part, Later(earliest, divider_.has_room()), Later(free, 1) - 1);
    const Time start = Later(Later(dispatched, divider_.starts.Back(1)) + 1, free);
    divider_.starts.Push(start);
    free = start + (work.priced_parts ? work.part[part].cycles : p_.vector_float_divide);
    const Time ready = free + p_.vector_latency_divide - 1;
    Write(operands.vd.At(part), ready);
    Retire(ready);
  }
}

// It reads the register file itself, so all before it must have retired. One stage picks the
// sources of a micro-op while the next reads those of the one before, and hands its result over.
void VectorUnit::Permute(Operands operands, const VectorWork& work, Time earliest) {
  operands.vs2.is_read = false;
  Time can_pick = retired_ + 1, gathered = 0;
  for (uint32_t part = 0; part < operands.parts; ++part) {
    const Time dispatched =
        DispatchPart(operands, part, Later(earliest, reducer_.has_room()), can_pick - 1);
    if (operands.vs1.shift == Group::kOneRegister) operands.vs1.is_read = false;
    const Time start = Later(dispatched + 1, can_pick);
    const Time picked = start + work.part[part].picking_cycles;
    reducer_.starts.Push(picked - 1);
    can_pick = gathered = Later(picked, Later(start, gathered + 1) + work.part[part].cycles);
    const Time ready = gathered + p_.vector_latency_permute - 1;
    Write(operands.vd.At(part), ready);
    Retire(ready);
  }
}

// The load/store unit starts on its own, from `queued` on. In each cycle it takes one micro-op's
// data, indices and mask, and answers for one register, even an empty one (v_vse_e32m4_vl9).
Time VectorUnit::Transfer(VectorWord word, const VectorWork& work, Time queued, Time earliest,
                          LoadStoreUnit& load_store) {
  const bool is_store = word.is_store();
  const bool shakes_hands = is_store || word.is_indexed() || word.is_masked();
  const uint32_t fields = word.is_whole_registers() ? 1 : word.fields();
  const Time start = load_store.Serve(queued, 0);
  const Stall own_cause = start > queued ? Stall::kLoadStoreBusy : Stall::kLoadStore;

  struct {
    uint32_t number;
    Time dispatched, met, rows_from;
  } parts[VectorWork::kMostParts];
  Time rows_done = start, answered = 0;
  uint32_t answered_parts = 0;
  auto answer = [&](uint32_t part) {
    const VectorWork::Part& price = work.part[part];
    answered = Later(answered, parts[part].met) + 1;
    if (price.last_row_after) {
      const Time last_row = parts[price.last_row_in].rows_from + price.last_row_after;
      answered = Later(answered, last_row + p_.load_store_load);
    }
    answered = Later(answered, transfers_.Back(p_.vector_memory_results) + 1);
    if (answered > parts[part].dispatched && !has_awaited_source_) cause_ = own_cause;
    const Time taken = Later(answered, parts[part].dispatched) + 1;
    transfers_.Push(taken);
    const Time ready = taken + p_.vector_memory_write_back - 1;
    if (!is_store) Write(parts[part].number, ready, own_cause);
    Retire(ready);
  };

  for (uint32_t part = 0, field = 0, within_field = 0; part < work.parts; ++part) {
    auto& [number, dispatched, met, rows_from] = parts[part];
    number = (word.vd() + (field << work.field_shift) + within_field) & 31;
    // Earlier parts that are not answered yet hold entries too.
    const uint32_t unanswered = part - answered_parts;
    Time has_room = Later(earliest, RoomIn(transfers_, p_.vector_memory_pending, unanswered) + 1);
    has_room = Later(has_room, RoomIn(retirements_, p_.vector_reorder_buffer, unanswered));
    met = start;
    for (uint32_t piece = 0; piece < 1u << work.data_shift; ++piece) {
      const Group data = {number, Group::kOneRegister, is_store};
      const Group index = {word.vs2(), work.index_shift, word.is_indexed()};
      if (shakes_hands) has_room = Later(has_room, handshakes_.has_room());
      dispatched = DispatchPart({1, data, {}, index}, (within_field << work.data_shift) + piece,
                                has_room, 0);
      if (!shakes_hands) continue;
      met = Later(Later(dispatched, handshakes_.starts.Back(1)) + 1,
                  start + p_.vector_memory_handshake);
      handshakes_.starts.Push(met);
    }
    rows_from = Later(rows_done, met);
    if (work.part[part].cycles) rows_done = rows_from + work.part[part].cycles;
    while (answered_parts <= part && work.part[answered_parts].last_row_in <= part)
      answer(answered_parts++);
    if (++field == fields) field = 0, ++within_field;
  }
  load_store.HoldUntil(answered);
  if (!is_store) return retired_;
  // The scalar core hears of a store directly, before its last answers (v_vsseg8_e8m1).
  return Later(handshakes_.starts.Back(1) + 1,
               rows_done == start ? 0 : rows_done + p_.load_store_load);
}

}  // namespace coralnpu
