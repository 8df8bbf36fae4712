// Dispatch and the load/store queue, cycle by cycle. Between two Steps it stands in the middle of a
// cycle: the queues have moved, some instructions have dispatched, and fetch is yet to move.
#ifndef KBENCH_SIM_CORES_KELVIN_PIPELINE_H_
#define KBENCH_SIM_CORES_KELVIN_PIPELINE_H_

#include "cores/kelvin/fetch_unit.h"
#include "cores/kelvin/simd_pipeline.h"
#include "cores/kelvin/stall.h"
#include "engine/core.h"

namespace kelvin {

template <bool kBlames>
class Pipeline {
 public:
  explicit Pipeline(const Job& job)
      : parameters_(job),
        patience_(Time{2000} * (parameters_.memory_latency + 8)),
        bus_(parameters_.memory_latency),
        fetch_(parameters_, job.hart.pc),
        data_(parameters_),
        simd_(parameters_) {}

  // `operand` is what rs1 held for a flush, and otherwise what rs2 held.
  [[gnu::always_inline]] void Dispatch(const Decoded& in, const Region& code, uint32_t pc,
                                       const Effect& effect, uint32_t operand,
                                       const VectorEffect& vector_effect) {
    [[maybe_unused]] uint32_t waits[kNoStall] = {};
    for (Stall stall; (stall = Obstacle(in)) != kNoStall;) {
      if constexpr (kBlames) {
        // The cycle of the last dispatch is busy, not a stall.
        if (!group_size_) {
          stall = Blame(in, stall);
          // A loaded address takes one cycle more, which belongs to the same wait.
          if (stall == kDependency && waits[kLoadStore]) stall = kLoadStore;
          if (++waits[stall] >= waits[stall_]) stall_ = stall;
        }
      }
      fetch_.EndCycle(cycle_, group_size_, code, bus_);
      BeginCycle();
      if (cycle_ - dispatched_ > patience_) [[unlikely]] {
        has_hung_ = true;
        return;
      }
    }
    dispatched_ = cycle_;
    ++group_size_;
    Start(in, pc, effect, operand, vector_effect);
    if (!is_settled_ || effect.signature == kUnrepeatable) is_settled_ = HasSettled();
  }

  // An access that is sure to hit goes to the cache now, and only takes its turn in the queue.
  [[gnu::always_inline]] uint64_t SignAccess(const Access& access, bool is_store) {
    const bool may_hit = is_settled_ && !(access.address & kUncached);
    return may_hit && data_.HitEarly(access.address, access.length, is_store, bus_) ? 0
                                                                                    : kUnrepeatable;
  }

  bool is_settled() const { return is_settled_; }
  uint64_t side_effects() const { return fetch_.look_ups; }

  void VisitState(StateVisitor& state) {
    auto visit_time = [&](Time& time) {
      bool is_unknown = time == kUnknown;
      state.Value(is_unknown);
      is_unknown ? void(time = kUnknown) : state.Floored(time, cycle_ - 1);
      state.Excuse(time);
    };
    state.Exact(cycle_);
    state.Exact(dispatched_);
    // Few registers are awaited at once, so only those are listed.
    uint32_t awaited = 0;
    for (uint32_t number = 1; number < kDiscard; ++number) {
      awaited |= uint32_t{ready_[number] >= cycle_} << number;
    }
    const uint32_t were_awaited = awaited;
    state.Value(awaited);
    for (uint32_t rest = were_awaited & ~awaited; rest; rest &= rest - 1) {
      ready_[__builtin_ctz(rest)] = 0;
    }
    for (; awaited; awaited &= awaited - 1) visit_time(ready_[__builtin_ctz(awaited)]);
    visit_time(quotient_due_);
    visit_time(divider_free_);
    state.ValueIf(quotient_due_ != kUnknown, quotient_register_);
    state.Value(group_size_);
    state.Value(requests_at_start_);
    state.Value(is_group_closed_);
    state.Value(has_multiplied_);
    state.Value(is_link_ready_);
    state.Value(products_due_);
    requests_.VisitState(state, [&](Request& request) {
      request = {Kind::kLoad, request.written, 0, 0};
      state.Value(request.written);
    });
    bus_.VisitState(state);
    fetch_.VisitState(state);
    state.Excuse(ready_);
    state.Excuse(stall_);
    state.Excuse(just_loaded_);
  }

  // Lets the SIMD work that a halt leaves behind end, if it can.
  void Drain() {
    while (!simd_.is_idle() && !(has_hung_ = cycle_ - dispatched_ > patience_)) BeginCycle();
  }

  Time now() const { return dispatched_; }
  int stall() const { return stall_; }
  bool has_hung() const { return has_hung_; }
  const FetchUnit& fetch() const { return fetch_; }
  const DataCache& data() const { return data_; }
  SimdPipeline& simd() { return simd_; }

 private:
  static constexpr Time kUnknown = ~Time{0} / 2;

  struct Request {
    Kind kind;
    uint8_t written;
    uint32_t address, length;  // a flush of everything has no length, nor has an early hit
  };

  bool HasSettled() {
    if (!simd_.is_idle() || data_.IsBusy(cycle_ + 1)) return false;
    for (uint32_t i = 0; i < requests_.size(); ++i) {
      if (requests_[i].kind != Kind::kLoad || requests_[i].length) return false;
    }
    return true;
  }

  [[gnu::always_inline]] void BeginCycle() {
    ++cycle_;
    group_size_ = 0;
    is_group_closed_ = has_multiplied_ = false;
    products_due_ >>= 1;
    if constexpr (kBlames) just_loaded_ = kDiscard;
    requests_at_start_ = requests_.size();
    is_link_ready_ = ready_[1] < cycle_;
    const bool is_simd_first = requests_at_start_ && requests_[0].kind == Kind::kSimdAccess;
    if (!simd_.is_idle() && simd_.Tick(cycle_, is_simd_first ? &data_ : nullptr, bus_)) {
      requests_.Pop();
    } else if (requests_at_start_ && !is_simd_first && Serve(requests_[0])) {
      if constexpr (kBlames) just_loaded_ = requests_[0].written;
      ready_[requests_.Pop().written] = cycle_ + 1;
    }
    if (cycle_ >= quotient_due_ && !(products_due_ & 1)) [[unlikely]] {
      ready_[quotient_register_] = cycle_;
      is_link_ready_ = ready_[1] < cycle_;
      quotient_due_ = kUnknown;
      divider_free_ = cycle_ + 1;
    }
  }

  [[gnu::always_inline]] bool Serve(const Request& request) {
    const bool is_store = request.kind == Kind::kStore;
    if (request.kind != Kind::kFlush && !(request.address & kUncached)) [[likely]] {
      return data_.Access(request.address, request.length, is_store, cycle_, bus_);
    }
    if (!slow_request_end_) {
      if (request.kind != Kind::kFlush) {
        slow_request_end_ = is_store ? cycle_ : cycle_ + parameters_.memory_latency + 2;
      } else {
        slow_request_end_ =
            request.length ? data_.FlushAt(request.address, cycle_) : data_.FlushAll(cycle_);
      }
    }
    if (cycle_ < slow_request_end_) return false;
    slow_request_end_ = 0;
    return true;
  }

  [[gnu::always_inline]] Stall Obstacle(const Decoded& in) const {
    if (is_group_closed_ || group_size_ >= fetch_.offered()) {
      return fetch_.is_redirecting() ? kBranch : kInstructionMiss;
    }
    const Time ready = Later(Later(ready_[in.awaited[0]], ready_[in.awaited[1]]),
                             Later(ready_[in.awaited[2]], ready_[in.base] + 1));
    if (ready > cycle_) return kDependency;
    if (in.kind == Kind::kAlu) return kNoStall;
    if (in.must_lead && group_size_) return kOther;
    switch (in.kind) {
      case Kind::kMultiply: return has_multiplied_ ? kOther : kNoStall;
      case Kind::kDivide: return cycle_ < divider_free_ ? kDividerBusy : kNoStall;
      case Kind::kFence: return simd_.HasIssuedAll(cycle_) ? kNoStall : kSimdQueue;
      case Kind::kSimd:
      case Kind::kGetVl: return simd_.is_full() ? kSimdQueue : kNoStall;
      case Kind::kSimdAccess:
        if (simd_.is_full()) return kSimdQueue;
        [[fallthrough]];
      case Kind::kLoad:
      case Kind::kStore:
      case Kind::kFlush:
        return requests_at_start_ + 4 > parameters_.load_store_entries + group_size_
                   ? kLoadStoreBusy
                   : kNoStall;
      default: return kNoStall;
    }
  }

  // Looks behind a full queue or an awaited result, for what holds that up in this cycle.
  Stall Blame(const Decoded& in, Stall stall) {
    if (stall == kDependency) {
      for (const uint8_t number : in.awaited) {
        if (ready_[number] != kUnknown && number != just_loaded_) continue;
        stall = quotient_due_ != kUnknown && number == quotient_register_ ? kDivide : kLoadStore;
      }
    }
    if (stall != kLoadStore && stall != kLoadStoreBusy && stall != kSimdQueue) return stall;
    if (simd_.RanEngine(cycle_)) return kEngineBusy;
    if (data_.is_waiting()) return kDataMiss;
    const bool is_simd_first = requests_.size() && requests_[0].kind == Kind::kSimdAccess;
    if (stall != kSimdQueue && !is_simd_first) return stall;
    if (simd_.UsedCache(cycle_)) return kLoadStoreBusy;
    if (simd_.AwaitedResult(cycle_)) return kSimdResult;
    return stall == kSimdQueue || simd_.RanAlu(cycle_) ? kSimdQueue : kLoadStoreBusy;
  }

  [[gnu::always_inline]] void Start(const Decoded& in, uint32_t pc, const Effect& effect,
                                    uint32_t operand, const VectorEffect& vector_effect) {
    Time ready = cycle_ + 1;
    switch (in.kind) {
      case Kind::kMultiply:
        has_multiplied_ = true;
        products_due_ |= 1u << parameters_.multiply;
        ready = cycle_ + parameters_.multiply;
        break;
      case Kind::kDivide: {
        const uint32_t bits = 32 - static_cast<uint32_t>(__builtin_clz(effect.dividend | 1));
        quotient_due_ = cycle_ + parameters_.divide + (bits < 31 ? bits : 31);
        quotient_register_ = in.written;
        ready = divider_free_ = kUnknown;
        break;
      }
      case Kind::kLoad: ready = kUnknown; [[fallthrough]];
      case Kind::kStore:
        if (effect.signature == kUnrepeatable) {
          requests_.Push({in.kind, in.written, effect.access.address, effect.access.length});
        } else {
          requests_.Push({Kind::kLoad, in.written, 0, 0});
        }
        break;
      case Kind::kFlush:
        requests_.Push({in.kind, kDiscard, operand, in.op == Op::kCustom && in.rs1});
        if (in.op != Op::kFenceI) break;
        fetch_.Empty();
        [[fallthrough]];
      case Kind::kTrap:
      case Kind::kTrapReturn:
        is_group_closed_ = true;
        fetch_.Correct(effect.next_pc);
        break;
      case Kind::kSimdAccess: requests_.Push({in.kind, kDiscard, 0, 0}); [[fallthrough]];
      case Kind::kSimd: simd_.Dispatch(in.simd, pc, {operand}, vector_effect, cycle_); break;
      case Kind::kBranch:
        is_group_closed_ = true;
        if (in.immediate < 0) fetch_.Follow(pc + static_cast<uint32_t>(in.immediate));
        if (effect.is_taken != (in.immediate < 0)) fetch_.Correct(effect.next_pc);
        break;
      case Kind::kJump:
      case Kind::kJumpRegister:
        is_group_closed_ = true;
        if (in.kind == Kind::kJump || (in.word == kReturnWord && is_link_ready_)) {
          fetch_.Follow(effect.next_pc);
        } else {
          fetch_.Correct(effect.next_pc);
        }
        break;
      default: break;
    }
    ready_[in.written] = ready;
  }

  const Parameters parameters_;
  const Time patience_;  // longer than all the work that the queues can hold
  Time cycle_ = 0, dispatched_ = 0, ready_[kDiscard + 1] = {};
  uint32_t group_size_ = 0, requests_at_start_ = 0;
  bool is_group_closed_ = false, has_multiplied_ = false, is_link_ready_ = true, has_hung_ = false;
  bool is_settled_ = true;
  Stall stall_ = kOther;
  uint32_t products_due_ = 0;  // a bit for each cycle from this one on
  Time quotient_due_ = kUnknown, divider_free_ = 0, slow_request_end_ = 0;
  uint8_t quotient_register_ = kDiscard, just_loaded_ = kDiscard;
  Queue<Request> requests_;
  Bus bus_;
  FetchUnit fetch_;
  DataCache data_;
  SimdPipeline simd_;
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_PIPELINE_H_
