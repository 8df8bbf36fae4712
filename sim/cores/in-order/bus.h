// The bus, and the queue in front of it for data. Whoever has a shared bus keeps it for as long as
// it has a transfer waiting.
#ifndef KBENCH_SIM_CORES_IN_ORDER_BUS_H_
#define KBENCH_SIM_CORES_IN_ORDER_BUS_H_

#include "cores/in-order/parameters.h"
#include "engine/state.h"

namespace in_order {

class Bus {
 public:
  explicit Bus(const Parameters& parameters) : p_(parameters) {}

  uint32_t CyclesFor(uint32_t bytes, uint32_t wait_states) const {
    return wait_states + p_.first_beat + (bytes - 1) / p_.bus_bytes * p_.next_beat;
  }

  // The first cycle in which the queue has room.
  Time room() const {
    const uint32_t entries = p_.queue_entries ? p_.queue_entries : 1;
    return count_ < entries ? 0 : data_[count_ - entries].end;
  }

  // Each gives the cycle after the transfer's last. `asked` is the first in which it could begin.
  Time MoveData(Time asked, uint32_t cycles) {
    if (count_ == kKept) Retire();
    data_[count_] = {asked, 0, cycles};
    Schedule(count_);
    return data_[count_++].end;
  }

  // A fetch is far ahead of the stores before it in the program, and may overtake them.
  Time FetchLine(Time asked, uint32_t cycles) {
    if (!p_.is_shared) return free_ = Later(asked, free_) + cycles;
    while (count_ && data_[0].asked + !is_with_data_ <= Later(asked, free_)) Retire();
    free_ = Later(asked, free_) + (is_with_data_ ? p_.handover : 0) + cycles;
    is_with_data_ = false;
    for (uint32_t i = 0; i < count_; ++i) Schedule(i);
    return free_;
  }

  // Nothing will be asked for until after `floor`.
  void Forget(Time floor) {
    while (count_ && data_[0].end <= floor) Retire();
  }

  void VisitState(StateVisitor& state, Time floor) {
    state.Floored(free_, floor);
    state.Value(is_with_data_);
    state.Value(count_);
    for (uint32_t i = 0; i < count_; ++i) {
      state.Floored(data_[i].asked, floor);
      state.Exact(data_[i].end);
      state.Value(data_[i].cycles);
    }
    state.Excuse(data_);
  }

 private:
  static constexpr uint32_t kKept = kMostQueued + 4;  // and those that are still in the pipeline

  struct Transfer {
    Time asked, end;
    uint32_t cycles;
  };

  void Schedule(uint32_t index) {
    Transfer& transfer = data_[index];
    Time start = Later(transfer.asked, index ? data_[index - 1].end : 0);
    if (!index && p_.is_shared) start = Later(start, free_) + (is_with_data_ ? 0 : p_.handover);
    transfer.end = start + transfer.cycles;
  }

  void Retire() {
    if (p_.is_shared) {
      free_ = data_[0].end;
      is_with_data_ = true;
    }
    memmove(data_, data_ + 1, --count_ * sizeof(Transfer));
  }

  const Parameters& p_;
  Transfer data_[kKept] = {};
  uint32_t count_ = 0;
  Time free_ = 0;  // the instructions' bus, but for the transfers in data_
  bool is_with_data_ = false;
};

}  // namespace in_order

#endif  // KBENCH_SIM_CORES_IN_ORDER_BUS_H_
