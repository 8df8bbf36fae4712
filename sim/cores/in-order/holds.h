// The cycles in which an instruction keeps its stage. All that is behind it then stands still too,
// bubbles included, so a later instruction moves in just the cycles that no hold covers.
#ifndef KBENCH_SIM_CORES_IN_ORDER_HOLDS_H_
#define KBENCH_SIM_CORES_IN_ORDER_HOLDS_H_

#include "cores/in-order/stall.h"
#include "engine/require.h"
#include "engine/state.h"

namespace in_order {

// Shares out the cycles since the last instruction was executed.
class Blame {
 public:
  explicit Blame(Time since) : since_(since) {}

  void Charge(Stall cause, Time from, Time to) {
    if (to > Later(from, since_)) cycles_[static_cast<int>(cause)] += to - Later(from, since_);
    since_ = Later(since_, to);
  }

  Stall worst() const {
    int worst = 0;
    for (int i = 1; i < static_cast<int>(Stall::kCount); ++i) {
      if (cycles_[i] >= cycles_[worst]) worst = i;
    }
    return static_cast<Stall>(worst);
  }

 private:
  Time since_, cycles_[static_cast<int>(Stall::kCount)] = {};
};

class Holds {
 public:
  void Add(Time from, Time to, Stall cause) {
    if (to <= from) return;
    Require(count_ < kMost, "the in-order pipeline has more stalls at once than it can model");
    holds_[count_++] = {from, to, cause};
  }

  // The first cycle from `time` on that no hold covers. The oldest instruction gets the blame.
  Time Free(Time time, Blame* blame = nullptr) const {
    for (uint32_t i = 0; i < count_;) {
      const Hold& hold = holds_[i++];
      if (time < hold.from || hold.to <= time) continue;
      if (blame) blame->Charge(hold.cause, time, hold.to);
      time = hold.to;
      i = 0;
    }
    return time;
  }

  // Nothing will be asked about the cycles before `floor`.
  void Forget(Time floor) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count_; ++i) {
      if (holds_[i].to > floor) holds_[kept++] = holds_[i];
    }
    count_ = kept;
  }

  void VisitState(StateVisitor& state, Time floor) {
    state.Value(count_);
    for (uint32_t i = 0; i < count_; ++i) {
      state.Floored(holds_[i].from, floor);
      state.Exact(holds_[i].to);
      state.Value(holds_[i].cause);
    }
    state.Excuse(holds_);
  }

 private:
  static constexpr uint32_t kMost = 48;  // far more than five stages' instructions can make

  struct Hold {
    Time from, to;
    Stall cause;
  };

  Hold holds_[kMost] = {};
  uint32_t count_ = 0;
};

}  // namespace in_order

#endif  // KBENCH_SIM_CORES_IN_ORDER_HOLDS_H_
