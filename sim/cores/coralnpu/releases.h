// The times at which the last 64 users of a queue gave their entries back.
#ifndef KBENCH_SIM_CORES_CORALNPU_RELEASES_H_
#define KBENCH_SIM_CORES_CORALNPU_RELEASES_H_

#include <stdint.h>

#include "engine/state.h"

namespace coralnpu {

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

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_RELEASES_H_
