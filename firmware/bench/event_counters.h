// Reads the target's further counters around each operator of the main subgraph. It observes an
// inference of its own, so that no timed one pays for the reading.
#ifndef KBENCH_BENCH_EVENT_COUNTERS_H_
#define KBENCH_BENCH_EVENT_COUNTERS_H_

#include "bench/log.h"
#include "bench/runtime.h"
#include "selftest/guard.h"

namespace kbench {

struct EventCounter {
  const char* name;
  uint64_t (*read)();
  void (*select)();  // or null
  int bits;
};

template <int kCsr>
[[gnu::always_inline]] inline uint32_t ReadCsr() {
  uint32_t value;
  asm volatile("csrr %0, %1" : "=r"(value) : "i"(kCsr));
  return value;
}

template <int kCsr, int kBits>
uint64_t ReadCounter() {
  constexpr int kHigh = kCsr + 0x80;
  if constexpr (kBits <= 32) return ReadCsr<kCsr>();
  for (;;) {
    const uint32_t high = ReadCsr<kHigh>(), low = ReadCsr<kCsr>();
    if (high == ReadCsr<kHigh>()) return uint64_t{high} << 32 | low;
  }
}

template <int kCsr, uint32_t kEvent>
void SelectEvent() {
  asm volatile("csrw %0, %1" : : "i"(kCsr), "r"(kEvent));
}

template <uint32_t kCounters, uint32_t kOperators>
class EventCounters final : public Observer {
 public:
  constexpr explicit EventCounters(const EventCounter* counters) : counters_(counters) {}

  // Finds which counters the core has, and what reading adds to each. Leaves the runtime observed.
  void Start() {
    for (uint32_t i = 0; i < kCounters; ++i) {
      const EventCounter& counter = counters_[i];
      const auto trap = selftest::Guarded([&] {
        if (counter.select) counter.select();
        counter.read();
      });
      is_present_[i] = !trap.happened;
    }
    runtime::Observe(this);
    for (int pass = 0; pass < 2; ++pass) {  // by the second, the code is in any cache
      runtime::EmptyOperator();
      operators_ = 0;
    }
    for (uint32_t i = 0; i < kCounters; ++i) cost_[i] = counts_[0][i];
  }

  [[gnu::noinline]] void Begin(const char*) override {
    if (depth_++ == 0) Read(starts_);
  }

  [[gnu::noinline]] void End() override {
    if (--depth_) return;
    uint64_t ends[kCounters];
    Read(ends);
    const uint32_t row = operators_++;
    for (uint32_t i = 0; i < kCounters && row < kOperators; ++i) {
      counts_[row][i] = (ends[i] - starts_[i]) & ~uint64_t{0} >> (64 - counters_[i].bits);
    }
  }

  void Print() const {
    for (uint32_t i = 0; i < kCounters; ++i) {
      if (!is_present_[i]) log::Field("no-counter", counters_[i].name);
      for (uint32_t row = 0; is_present_[i] && row < operators_ && row < kOperators; ++row) {
        log::Key("counter ");
        log::Text(counters_[i].name);
        log::Char(' ');
        log::Decimal(counts_[row][i] > cost_[i] ? counts_[row][i] - cost_[i] : 0);
        log::EndLine();
      }
    }
  }

 private:
  [[gnu::noinline]] void Read(uint64_t* values) const {
    for (uint32_t i = 0; i < kCounters; ++i) values[i] = is_present_[i] ? counters_[i].read() : 0;
  }

  const EventCounter* const counters_;
  bool is_present_[kCounters] = {};
  uint32_t depth_ = 0;
  uint32_t operators_ = 0;
  uint64_t starts_[kCounters] = {};
  uint64_t cost_[kCounters] = {};
  uint64_t counts_[kOperators][kCounters] = {};
};

}  // namespace kbench

#endif  // KBENCH_BENCH_EVENT_COUNTERS_H_
