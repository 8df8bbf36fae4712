// The tags of an L1 cache, or of one bank of it, and the bus that fills them.
#ifndef KBENCH_SIM_CORES_KELVIN_CACHE_H_
#define KBENCH_SIM_CORES_KELVIN_CACHE_H_

#include "cores/kelvin/parameters.h"
#include "engine/cycles.h"

namespace kelvin {

// It takes one request a cycle.
class Bus {
 public:
  explicit Bus(uint32_t latency) : latency_(latency) {}

  // When a cache that misses in cycle `now` has the line.
  Time Fetch(Time now) { return (last_ = Later(last_, now) + 1) + latency_ + 3; }

 private:
  const uint32_t latency_;
  Time last_ = 0;
};

class Cache {
 public:
  explicit Cache(uint32_t bytes) : set_mask_(bytes / kLineBytes / kWays - 1) {}

  bool IsBusy(Time now) const { return now < free_; }
  Time free() const { return free_; }
  uint32_t dirty_lines() const { return dirty_lines_; }

  // Gives whether it hit. A miss fetches the line, which becomes recent only when it is next used.
  [[gnu::always_inline]] bool Use(uint32_t line, bool writes, Time now, Bus& bus) {
    Way* const set = sets_[line & set_mask_];
    for (uint32_t way = 0; way < kWays; ++way) {
      if (set[way].tag != line + 1) continue;
      Way found = set[way];
      dirty_lines_ += writes && !found.is_dirty;
      found.is_dirty |= writes;
      for (; way; --way) set[way] = set[way - 1];
      set[0] = found;
      return true;
    }
    dirty_lines_ -= set[kWays - 1].is_dirty;
    set[kWays - 1] = {line + 1, false};
    free_ = bus.Fetch(now);
    return false;
  }

  bool DropIfDirty(uint32_t line) {
    for (Way& way : sets_[line & set_mask_]) {
      if (way.tag != line + 1 || !way.is_dirty) continue;
      way = {};
      --dirty_lines_;
      return true;
    }
    return false;
  }

  void Empty() {
    memset(sets_, 0, (set_mask_ + 1) * sizeof(*sets_));
    dirty_lines_ = 0;
  }

 private:
  static constexpr uint32_t kWays = 4;

  struct Way {
    uint32_t tag;  // the line's number and 1, or 0
    bool is_dirty;
  };

  const uint32_t set_mask_;
  uint32_t dirty_lines_ = 0;
  Time free_ = 0;
  Way sets_[kMostCacheBytes / kLineBytes / kWays][kWays] = {};  // the most recent first
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_CACHE_H_
