// Watches one more inference after the timed ones, for faults that the first cannot show.
#ifndef KBENCH_BENCH_AUDITOR_H_
#define KBENCH_BENCH_AUDITOR_H_

#include "bench/checker.h"

namespace kbench {

// Bytes of the arena that an operator of the main subgraph has no business changing.
struct Fence {
  uint32_t op;
  uint32_t start;  // both multiples of 4
  uint32_t end;
};

class Auditor final : public Observer {
 public:
  // Each of `watches` must come out as it did for `digests`. Both lists are ordered by operator.
  constexpr Auditor(const Watch* watches, const Digest* digests, uint32_t watch_count,
                    const Fence* fences, uint32_t fence_count)
      : watches_(watches),
        digests_(digests),
        watch_count_(watch_count),
        fences_(fences),
        fence_count_(fence_count) {}

  void Begin(const char* tag) override;
  void End() override;

  // Names the first operator with each kind of fault, if any has it.
  void Print() const;

 private:
  uint32_t FencedSum() const;

  const Watch* const watches_;
  const Digest* const digests_;
  const uint32_t watch_count_;
  const Fence* const fences_;
  const uint32_t fence_count_;
  uint32_t watch_ = 0;
  uint32_t fence_ = 0;
  uint32_t op_ = 0;
  uint32_t depth_ = 0;
  uint32_t sum_before_ = 0;
  int unsteady_ = -1;
  int stray_ = -1;
};

}  // namespace kbench

#endif  // KBENCH_BENCH_AUDITOR_H_
