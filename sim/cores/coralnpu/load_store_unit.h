// The timing of the load/store unit. It serves one access at a time, scalar or vector, from a short
// queue.
#ifndef KBENCH_SIM_CORES_CORALNPU_LOAD_STORE_UNIT_H_
#define KBENCH_SIM_CORES_CORALNPU_LOAD_STORE_UNIT_H_

#include "cores/coralnpu/parameters.h"
#include "cores/coralnpu/releases.h"
#include "isa/hart.h"

namespace coralnpu {

class LoadStoreUnit {
 public:
  explicit LoadStoreUnit(const Parameters& parameters)
      : p_(parameters), row_shift_(__builtin_ctz(parameters.fetch_row_bytes)) {}

  uint32_t Cycles(const Access& access) const {
    const uint32_t rows = Row(access.address + access.length - 1) - Row(access.address) + 1;
    return rows * p_.RowCycles(*access.region);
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
  Time has_room() const { return queue_.Back(p_.load_store_queue_entries); }

  void VisitState(StateVisitor& state);

 private:
  uint32_t Row(uint32_t address) const { return address >> row_shift_; }

  const Parameters p_;
  const int row_shift_;
  Time free_ = 0;
  Releases queue_;
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_LOAD_STORE_UNIT_H_
