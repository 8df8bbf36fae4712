// The data cache: two banks, of even and of odd lines.
#ifndef KBENCH_SIM_CORES_KELVIN_DATA_CACHE_H_
#define KBENCH_SIM_CORES_KELVIN_DATA_CACHE_H_

#include "cores/kelvin/cache.h"

namespace kelvin {

class DataCache {
 public:
  explicit DataCache(const Parameters& parameters)
      : looks_ahead_(parameters.next_line),
        banks_{Cache(parameters.data_bytes / 2), Cache(parameters.data_bytes / 2)} {}

  // Gives whether it was served. If not, it must be tried again in the next cycle.
  [[gnu::always_inline]] bool Access(uint32_t address, uint32_t length, bool writes, Time now,
                                     Bus& bus) {
    if (!length) return true;
    const uint32_t line = address / kLineBytes;
    const bool crosses = address % kLineBytes + length > kLineBytes;
    const bool uses_next = crosses || (!writes && looks_ahead_ && (line + 1) % kPageLines);
    bool is_served = true;
    for (uint32_t bank = 0; bank < 2; ++bank) {
      const bool is_next = bank != line % 2;
      if (is_next && !uses_next) continue;
      const bool hits =
          !banks_[bank].IsBusy(now) && banks_[bank].Use((line + is_next) / 2, writes, now, bus);
      if (!hits && (crosses || !is_next)) is_served = false;
    }
    accesses += is_served;
    misses += is_served && is_waiting_;
    is_waiting_ = !is_served;
    return is_served;
  }

  bool is_waiting() const { return is_waiting_; }

  // Each gives the cycle in which it ends.
  Time FlushAll(Time now) {
    const uint32_t even = banks_[0].dirty_lines(), odd = banks_[1].dirty_lines();
    for (Cache& bank : banks_) bank.Empty();
    return FlushEnd(now, even > odd ? even : odd) + (even && odd);
  }
  Time FlushAt(uint32_t address, Time now) {
    const uint32_t line = address / kLineBytes;
    return FlushEnd(now, banks_[line % 2].DropIfDirty(line / 2));
  }

  uint64_t accesses = 0, misses = 0;  // a miss is an access that had to wait for memory

 private:
  static constexpr uint32_t kPageLines = 4096 / kLineBytes;

  Time FlushEnd(Time now, uint32_t lines) const {
    return Later(now, Later(banks_[0].free(), banks_[1].free())) + 4 + 4 * lines;
  }

  const bool looks_ahead_;
  bool is_waiting_ = false;
  Cache banks_[2];
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_DATA_CACHE_H_
