// The timing of the scalar pipeline. It sees each instruction once, in order, after it has been
// executed, and works out the cycle in which it dispatched.
#ifndef KBENCH_SIM_CORES_CORALNPU_PIPELINE_H_
#define KBENCH_SIM_CORES_CORALNPU_PIPELINE_H_

#include "cores/coralnpu/decoded.h"
#include "cores/coralnpu/fetch_unit.h"
#include "cores/coralnpu/load_store_unit.h"
#include "cores/coralnpu/stall.h"
#include "cores/coralnpu/vector_completions.h"
#include "cores/coralnpu/vector_unit.h"

namespace coralnpu {

// With kBlames it also keeps the cause of each wait, which changes no time.
template <bool kBlames>
class Pipeline {
 public:
  explicit Pipeline(const Parameters& parameters)
      : p_(parameters), fetch_(parameters), load_store_(parameters), vector_(parameters) {}

  const Parameters& parameters() const { return p_; }

  // The cycle in which the last instruction dispatched, and what it had waited for.
  Time now() const { return now_; }
  Stall stall() const { return stall_; }

  [[gnu::always_inline]] void Step(const Decoded& in, OpClass op_class, const Region& code,
                                   uint32_t pc, const Effect& effect,
                                   const VectorWork& vector_work) {
    if (row_left_ == 0) Fetch(in, code);
    --row_left_;
    Time time = open_;
    if constexpr (kBlames) {
      stall_ = queue_stall_;
      queue_stall_ = Stall::kNone;
    }
    WaitFor(time, row_entered_ + 1, fetch_stall_);
    WaitFor(time, ready_[in.source_slots[0]], Blame(in.source_slots[0]));
    WaitFor(time, ready_[in.source_slots[1]], Blame(in.source_slots[1]));
    WaitFor(time, ready_[in.awaited_slot], Blame(in.awaited_slot));
    WaitFor(time, retirements_.Back(p_.dispatch_in_flight), slowest_in_flight_);

    switch (op_class) {
      case OpClass::kAlu:
        Dispatch(time);
        Finish(in, time + p_.latency_alu, Stall::kDependency);
        break;
      case OpClass::kMultiply: Multiply(in, time); break;
      case OpClass::kLoad:
        Dispatch(time);
        Finish(in, Load(code, effect.access), Stall::kLoadStore);
        break;
      case OpClass::kStore:
        Dispatch(time);
        Store(effect.access);
        break;
      case OpClass::kBranch: Jump(in, code, time, effect.is_taken != in.is_predicted_taken); break;
      case OpClass::kJump: Jump(in, code, time, false); break;
      case OpClass::kJumpRegister: Jump(in, code, time, true); break;
      default: Rare(in, code, pc, time, effect, vector_work);
    }
  }

  void VisitState(StateVisitor& state);  // in state.cc

 private:
  [[gnu::always_inline]] void WaitFor(Time& time, Time limit, [[maybe_unused]] Stall cause) {
    if constexpr (kBlames) stall_ = limit > time ? cause : stall_;
    time = Later(time, limit);
  }

  Stall Blame(uint8_t slot) const { return kBlames ? producer_[slot] : Stall::kNone; }

  [[gnu::always_inline]] void Fetch(const Decoded& first, const Region& code) {
    row_cycles_ = p_.RowCycles(code);
    row_entered_ = fetch_.Fetch(first.row, code, row_cycles_);
    row_left_ = first.row.supply;
    if constexpr (kBlames) {
      fetch_stall_ =
          was_redirected_ && row_cycles_ == p_.memory_tcm_row ? Stall::kBranch : Stall::kFetch;
      was_redirected_ = false;
    }
  }

  [[gnu::always_inline]] void Dispatch(Time time) {
    lanes_used_ = time == now_ ? lanes_used_ + 1 : 1;
    now_ = time;
    open_ = time + (lanes_used_ == p_.dispatch_lanes);
    fetch_.Release(time);
  }

  // Moves `time` on to a cycle in which nothing has dispatched yet.
  void LeadGroup(Time& time) { time = Later(time, now_ + 1); }

  void EndGroup() { open_ = now_ + 1; }

  void DispatchAlone(Time& time) {
    LeadGroup(time);
    Dispatch(time);
    EndGroup();
  }

  [[gnu::always_inline]] void Finish(const Decoded& in, Time ready, [[maybe_unused]] Stall blame) {
    ready_[in.result_slot] = ready;
    ready_[in.result_slot + kFiledSlots] = ready + p_.dispatch_register_file;
    // x0 counts as a register only within the group that writes it.
    if (in.result_slot == 0) [[unlikely]]
      ready_[0] = ready_[kFiledSlots] = now_ + 1;
    if constexpr (kBlames)
      producer_[in.result_slot] = producer_[in.result_slot + kFiledSlots] = blame;
    Retire(ready, blame);
  }

  void FinishFloat(const Decoded& in, Time ready, Stall blame) {
    ready_[in.result_slot] = ready + p_.dispatch_register_file;
    if constexpr (kBlames) producer_[in.result_slot] = blame;
    Retire(ready, blame);
  }

  [[gnu::always_inline]] void Retire(Time ready, [[maybe_unused]] Stall blame) {
    if constexpr (kBlames) slowest_in_flight_ = ready > retired_ ? blame : slowest_in_flight_;
    // Only so many leave in a cycle (v_vrgather_table16_e8m1).
    retired_ = Later(Later(retired_, ready + 1), retirements_.Back(p_.dispatch_retire_width) + 1);
    retirements_.Push(retired_);
  }

  [[gnu::always_inline]] void Multiply(const Decoded& in, Time time) {
    if (time < multiplier_free_) LeadGroup(time);
    Dispatch(time);
    multiplier_free_ = time + 1;
    Finish(in, time + p_.latency_multiply, Stall::kDependency);
  }

  // Gives the time of the access's last row.
  [[gnu::always_inline]] Time Access(const ::Access& access, uint32_t afterwards) {
    const uint32_t cycles = load_store_.Cycles(access);
    const Time start = load_store_.Serve(now_ + 1, cycles + afterwards);
    NoteQueue(Stall::kLoadStoreBusy);
    return start + cycles;
  }

  // While the load/store queue is full, nothing at all dispatches.
  [[gnu::always_inline]] void NoteQueue([[maybe_unused]] Stall cause) {
    if constexpr (kBlames)
      queue_stall_ = load_store_.has_room() > Later(open_, now_ + 1) ? cause : Stall::kNone;
    open_ = Later(open_, load_store_.has_room());
  }

  // Gives when the value is ready.
  [[gnu::always_inline]] Time Load(const Region& code, const ::Access& access) {
    const Time last_row = Access(access, p_.load_store_load);
    const uint32_t cycles = load_store_.Cycles(access);
    fetch_.GiveWay(code, *access.region, last_row - cycles + 1, cycles);
    return last_row + p_.load_store_load;
  }

  [[gnu::always_inline]] void Store(const ::Access& access) {
    Retire(Access(access, p_.load_store_store) + p_.load_store_store + 1, Stall::kLoadStoreBusy);
  }

  [[gnu::always_inline]] void Jump(const Decoded& in, const Region& code, Time time, bool flushes) {
    Dispatch(time);
    EndGroup();
    Finish(in, time + 1, Stall::kDependency);
    if (!flushes && !in.is_predicted_taken) return;
    if (flushes) fetch_.Flush(in, code, time, row_left_, row_cycles_);
    row_left_ = 0;
    if constexpr (kBlames) was_redirected_ = true;
  }

  void Divide(const Decoded& in, Time time, uint32_t dividend) {
    LeadGroup(time);
    // The divider is free a cycle after its result, which does not make a chain a busy unit.
    const bool is_chained = time > now_ + 1 && stall_ == Stall::kDivide;
    WaitFor(time, divider_free_, is_chained ? Stall::kDivide : Stall::kDividerBusy);
    Dispatch(time);
    const uint32_t bits = 32 - static_cast<uint32_t>(__builtin_clz(dividend | 1));
    const Time ready = time + p_.latency_divide + (bits > 31 ? 31 : bits);
    divider_free_ = ready + 1;
    Finish(in, ready, Stall::kDivide);
  }

  // It waits for an idle load/store unit and passes through it. Nothing is fetched again (fence_i).
  void FenceI(Time time) {
    WaitFor(time, load_store_.idle_from(), Stall::kLoadStoreBusy);
    DispatchAlone(time);
    Retire(load_store_.Serve(time + 1, 1), Stall::kLoadStore);
  }

  // The scoreboard takes the rd field of a float or vector instruction for an integer register too.
  uint8_t WaitForNamesake(const Decoded& in, Time& time) {
    const uint8_t namesake = in.rd % kDiscard;
    WaitFor(time, ready_[namesake], Blame(namesake));
    return namesake;
  }

  void Float(const Decoded& in, Time time, uint32_t latency, Stall blame) {
    WaitFor(time, ready_[in.source_slots[2]], Blame(in.source_slots[2]));
    WaitForNamesake(in, time);
    // If an operand comes just as the unit is free, independent work would be no faster.
    if constexpr (kBlames) {
      const bool is_chained = time > now_ + 1 && stall_ == Stall::kDivide;
      if (float_free_ >= time && !is_chained) stall_ = float_user_;
    }
    time = Later(time, float_free_);
    DispatchAlone(time);
    float_free_ = time + latency + 1;
    float_user_ = blame == Stall::kDivide ? Stall::kDividerBusy : Stall::kFloatBusy;
    if (in.result_slot < kFloatSlots)
      return Finish(in, time + latency + p_.latency_float_to_integer, blame);
    FinishFloat(in, time + latency, blame);
  }

  void Vector(const Decoded& in, uint32_t pc, Time time, const VectorWork& work) {
    const VectorWord word = {in.word};
    const uint8_t namesake = WaitForNamesake(in, time);
    if (word.has_float_scalar()) LeadGroup(time);  // it goes alone (v_vfmacc_vf_e32m1)
    WaitFor(time, vector_.HasRoom(), vector_.cause());
    WaitFor(time, vector_.Accepts(word, time), Stall::kVectorBusy);
    Dispatch(time);
    if (word.has_float_scalar()) EndGroup();
    ready_[namesake] = time + 1;  // nor may the rest of its group use that register
    ready_[namesake + kFiledSlots] = Later(ready_[namesake + kFiledSlots], time + 1);
    if constexpr (kBlames) producer_[namesake] = Stall::kVector;
    Time done = vector_.Issue(word, work, time, load_store_);
    if (in.result_slot == kNoResult) done = vector_completions_.FirstHeard(pc, time, done);
    if (in.result.file == RegisterFile::kFloat) return FinishFloat(in, done, Stall::kVector);
    Finish(in, done, in.result_slot == kNoResult ? vector_.cause() : Stall::kVector);
    NoteQueue(vector_.cause());
  }

  // Its rows are taken to come in one run, at its end. Over the bus they leave fetch its turns.
  void GiveWayToVectorLoad(const Region& code, const VectorWork& work) {
    if (!work.itcm_cycles || !code.is_itcm) return;
    const Time until = load_store_.idle_from() + 1 - p_.load_store_load;
    fetch_.GiveWay(code, code, until - work.itcm_cycles, work.itcm_cycles);
  }

  [[gnu::noinline]] void Rare(const Decoded& in, const Region& code, uint32_t pc, Time time,
                              Effect effect, const VectorWork& vector_work) {
    switch (in.op_class) {
      case OpClass::kDivide: return Divide(in, time, effect.dividend);
      case OpClass::kFloat: return Float(in, time, p_.latency_float, Stall::kDependency);
      case OpClass::kFloatConvert:
        return Float(in, time, p_.latency_float_convert, Stall::kDependency);
      case OpClass::kFloatDivide: return Float(in, time, p_.latency_float_divide, Stall::kDivide);
      case OpClass::kVector:
        Vector(in, pc, time, vector_work);
        return GiveWayToVectorLoad(code, vector_work);
      case OpClass::kFloatLoad:
        WaitForNamesake(in, time);
        DispatchAlone(time);
        return FinishFloat(in, Load(code, effect.access), Stall::kLoadStore);
      case OpClass::kFloatStore:
        WaitForNamesake(in, time);
        DispatchAlone(time);
        return Store(effect.access);
      case OpClass::kCsr:
        // It waits for an empty pipeline, and spends a cycle at the head of the buffer.
        WaitFor(time, retired_, slowest_in_flight_);
        WaitFor(time, row_entered_ + 2, fetch_stall_);
        DispatchAlone(time);
        return Finish(in, time + p_.latency_alu, Stall::kDependency);
      default:  // a fence
        if (in.op == Op::kFenceI) return FenceI(time);
        LeadGroup(time);
        Dispatch(time);
        ready_[0] = ready_[kFiledSlots] = time + 1;  // its rd field counts as x0 (jal_skip0)
        Retire(time + 1, Stall::kDependency);
    }
  }

  const Parameters p_;

  FetchUnit fetch_;
  Time row_entered_ = 0;
  uint32_t row_left_ = 0, row_cycles_ = 0;

  Time now_ = 0;
  Time open_ = 0;  // the first cycle whose group can take another instruction
  uint32_t lanes_used_ = 0;
  Time ready_[kSlots] = {};

  Time multiplier_free_ = 0, divider_free_ = 0, float_free_ = 0;
  LoadStoreUnit load_store_;
  VectorUnit vector_;
  VectorCompletions vector_completions_;

  Time retired_ = 0;
  Releases retirements_;

  Stall stall_ = Stall::kNone, fetch_stall_ = Stall::kFetch, float_user_ = Stall::kFloatBusy;
  Stall slowest_in_flight_ = Stall::kDependency, queue_stall_ = Stall::kNone;
  bool was_redirected_ = false;
  Stall producer_[kSlots] = {};
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_PIPELINE_H_
