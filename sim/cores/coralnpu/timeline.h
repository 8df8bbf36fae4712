// What the parts of the timing model share.
#ifndef KBENCH_SIM_CORES_CORALNPU_TIMELINE_H_
#define KBENCH_SIM_CORES_CORALNPU_TIMELINE_H_

#include <stdint.h>

#include "cores/coralnpu/parameters.h"
#include "engine/state.h"
#include "isa/hart.h"

namespace coralnpu {

// The times at which the last 64 users of a queue gave their entries back.
class Releases {
 public:
  void Push(Time time) { times_[count_++ % kKept] = time; }

  // That of the `back`-th last, from 1. A queue of n entries has room from Back(n) on.
  Time Back(uint32_t back) const { return times_[(count_ - back) % kKept]; }

  // Only the last `depth` are ever asked for.
  void VisitState(StateVisitor& state, uint32_t depth, Time floor) {
    for (uint32_t back = 1; back <= depth; ++back) state.Floored(At(back), floor);
    state.Excuse(*this);
  }
  void VisitExactly(StateVisitor& state, uint32_t depth) {
    for (uint32_t back = 1; back <= depth; ++back) state.Exact(At(back));
    state.Excuse(*this);
  }

 private:
  Time& At(uint32_t back) { return times_[(count_ - back) % kKept]; }

  static constexpr uint32_t kKept = 64;
  Time times_[kKept] = {};
  uint32_t count_ = 0;
};

// Serves one access at a time, scalar or vector, from a short queue.
class LoadStoreUnit {
 public:
  LoadStoreUnit(const Parameters& parameters, const Memory& memory)
      : row_shift_(__builtin_ctz(parameters.fetch_row_bytes)),
        entries_(parameters.load_store_queue_entries) {
    auto price = [&](const Region& region) {
      row_cycles_[region.index] =
          (region.is_on_bus ? parameters.memory_bus_row : parameters.memory_tcm_row) +
          region.wait_states;
    };
    for (int i = 0; i < memory.count(); ++i) price(memory.region(i));
    if (memory.uart.registers.size) price(memory.uart.registers);
  }

  // For each row that an access or a fetch touches.
  uint32_t RowCycles(const Region& region) const { return row_cycles_[region.index]; }

  uint32_t Row(uint32_t address) const { return address >> row_shift_; }

  uint32_t Cycles(const Access& access) const {
    const uint32_t rows = Row(access.address + access.length - 1) - Row(access.address) + 1;
    return rows * RowCycles(*access.region);
  }

  // Takes an access that can start at `earliest` and holds the unit for `busy`. Gives its start.
  Time Serve(Time earliest, uint32_t busy) {
    const Time start = Later(earliest, free_);
    free_ = start + busy;
    queue_.Push(start + 1);
    return start;
  }

  // For an access whose length is not known when it starts.
  void HoldUntil(Time time) { free_ = time; }

  Time idle_from() const { return free_; }
  Time has_room() const { return queue_.Back(entries_); }

  void VisitState(StateVisitor& state);

 private:
  const int row_shift_;
  const uint32_t entries_;
  uint32_t row_cycles_[kMaxRegions + 1] = {};
  Time free_ = 0;
  Releases queue_;
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_TIMELINE_H_
