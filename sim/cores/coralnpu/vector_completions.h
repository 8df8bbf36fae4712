// The retirement buffer knows a finished vector instruction only by its address. So in a short loop
// one pass's instruction also frees the entries of later passes, and the scalar core runs ahead.
#ifndef KBENCH_SIM_CORES_CORALNPU_VECTOR_COMPLETIONS_H_
#define KBENCH_SIM_CORES_CORALNPU_VECTOR_COMPLETIONS_H_

#include "engine/state.h"

namespace coralnpu {

class VectorCompletions {
 public:
  // When the buffer hears of the one at `pc`, which dispatched at `time` and finishes at `done`.
  Time FirstHeard(uint32_t pc, Time time, Time done) {
    Time heard = done;
    for (uint32_t back = 1; back <= kKept; ++back) {
      const Entry& entry = entries_[(count_ - back) % kKept];
      if (entry.all_done <= time) break;
      if (entry.pc == pc && entry.done > time) heard = entry.done;
    }
    all_done_ = Later(all_done_, done);
    entries_[count_++ % kKept] = {pc, done, all_done_};
    return heard;
  }

  void VisitState(StateVisitor& state);

 private:
  struct Entry {
    uint32_t pc;
    Time done, all_done;
  };

  static constexpr uint32_t kKept = 64;
  Entry entries_[kKept] = {};
  uint32_t count_ = 0;
  Time all_done_ = 0;
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_VECTOR_COMPLETIONS_H_
