// Counts mcycle for each operator of one inference or several, in 64 bits.
#ifndef KBENCH_BENCH_PROFILER_H_
#define KBENCH_BENCH_PROFILER_H_

#include "bench/runtime.h"

namespace kbench {

class Profiler final : public Observer {
 public:
  struct Event {
    uint64_t ticks;
    const char* tag;
    uint32_t link;  // while open, the enclosing event; once ended, how many events it encloses
  };

  // `events` is the caller's, and must outlive the profiler.
  constexpr Profiler(Event* events, uint32_t capacity) : events_(events), capacity_(capacity) {}

  void Begin(const char* tag) override;
  void End() override;

  // Measures what one event costs, then forgets all events. Leaves the runtime observed by this.
  void Calibrate();

  uint32_t count() const { return count_; }

  // Prints TFLM's MicroProfiler CSV, then how its rows nest and what each of them cost.
  void Print() const;

  // The same with a CSV for each inference. `ends` holds count() as it was after each.
  void Print(const uint32_t* ends, uint32_t inferences) const;

 private:
  void PrintAll(const uint32_t* ends, uint32_t inferences) const;

  Event* const events_;
  const uint32_t capacity_;
  uint32_t count_ = 0;  // goes on counting past the capacity
  uint32_t open_ = 0;
  uint32_t cost_ = 0;
  uint32_t cost_inside_ = 0;
};

}  // namespace kbench

#endif  // KBENCH_BENCH_PROFILER_H_
