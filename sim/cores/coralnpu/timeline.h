// What the parts of the timing model share. A time is the number of a cycle.
#ifndef KBENCH_SIM_CORES_CORALNPU_TIMELINE_H_
#define KBENCH_SIM_CORES_CORALNPU_TIMELINE_H_

#include <stdint.h>

#include "cores/coralnpu/parameters.h"
#include "isa/hart.h"

using Time = uint64_t;

// Why an instruction did not dispatch sooner.
enum class Stall : uint8_t { kNone, kLoadStore, kDependency, kBranch, kDivide, kFetch, kVector };
constexpr int kStalls = static_cast<int>(Stall::kVector) + 1;

inline Time Later(Time a, Time b) { return a > b ? a : b; }

// The times at which the last 64 users of a queue gave their entries back.
class Releases {
 public:
  void Push(Time time) { times_[count_++ % kKept] = time; }

  // That of the `back`-th last, from 1. A queue of n entries has room from Back(n) on.
  Time Back(uint32_t back) const { return times_[(count_ - back) % kKept]; }

 private:
  static constexpr uint32_t kKept = 64;
  Time times_[kKept] = {};
  uint32_t count_ = 0;
};

// Serves one access at a time, scalar or vector, from a short queue.
class LoadStoreUnit {
 public:
  explicit LoadStoreUnit(const Parameters& parameters)
      : row_shift_(__builtin_ctz(parameters.fetch_row_bytes)),
        entries_(parameters.load_store_queue_entries) {}

  uint32_t Row(uint32_t address) const { return address >> row_shift_; }

  uint32_t Cycles(const Access& access) const {
    const uint32_t rows = Row(access.address + access.length - 1) - Row(access.address) + 1;
    return rows * access.region->row_cycles;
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

  Time has_room() const { return queue_.Back(entries_); }

 private:
  const int row_shift_;
  const uint32_t entries_;
  Time free_ = 0;
  Releases queue_;
};

#endif  // KBENCH_SIM_CORES_CORALNPU_TIMELINE_H_
