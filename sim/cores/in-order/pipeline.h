// Works out the cycle in which an instruction leaves each stage. The mechanisms are VexRiscv's.
#ifndef KBENCH_SIM_CORES_IN_ORDER_PIPELINE_H_
#define KBENCH_SIM_CORES_IN_ORDER_PIPELINE_H_

#include "cores/in-order/bus.h"
#include "cores/in-order/holds.h"
#include "cores/in-order/lookups.h"

namespace in_order {

class Pipeline {
 public:
  Pipeline(const Parameters& parameters, const Decoder& decoder, const Speeds& speeds)
      : p_(parameters), decoder_(decoder), speeds_(speeds), bus_(parameters) {}

  // The signature of a shift by a register is its distance.
  // An atomic one has its load's, and its store's above that.
  void Step(const Decoded& in, const Region& code, uint32_t pc, const Effect& effect);
  static constexpr uint64_t kDoesNotStore = 1 << 2 * Lookups::kSignatureBits;

  void VisitState(StateVisitor& state);

  Time now() const { return now_; }  // when the last instruction left execute
  int stall() const { return static_cast<int>(stall_); }

 private:
  // An instruction's way through the pipeline.
  struct Passage {
    Time fetched;                              // its first cycle in the last stage of fetch
    Time arrived;                              // its first in decode
    Time decode, execute, memory, write_back;  // its last in each

    // `stage` counts from decode. Past write-back, each is a cycle.
    Time Leaves(uint32_t stage) const {
      return stage == 0   ? decode
             : stage == 1 ? execute
             : stage == 2 ? memory
                          : write_back + stage - 3;
    }
    Time Enters(uint32_t stage) const { return stage ? Leaves(stage - 1) + 1 : arrived; }
  };

  void Refetch(Time from, Passage& at) const;
  void TakeWord(const Region& code, Passage& at, Blame& blame) const;
  void TakeSecondWord(Passage& at) const;
  Time FillCode(Time missed, const Region& code);
  void Fetch(const Decoded& in, const Region& code, uint32_t pc, uint64_t misses, Passage& at,
             Blame& blame);
  void Flow(const Decoded& in, uint32_t distance, Time executes, Passage& at, Blame& blame);
  void AwaitMemory(AccessOutcome outcome, bool is_store, const Decoded& in, uint32_t pc,
                   Passage& at, Blame& blame);
  void Replay(Time from, Time executes, Stall cause, const Decoded& in, uint32_t pc, Passage& at,
              Blame& blame);
  void Publish(const Decoded& in, const Passage& at);
  void Steer(const Decoded& in, const Region& code, uint32_t pc, const Effect& effect,
             const Passage& at);
  Time RedirectsIn(uint32_t stage, const Decoded& in, uint32_t pc, bool is_guessed_taken,
                   const Passage& at) const;
  bool StallsOnWrongPath(const Decoded& in, uint32_t pc, bool is_guessed_taken, const Passage& at,
                         Time cycle) const;
  void Redirect(Time from, Stall cause);

  const Parameters& p_;
  const Decoder& decoder_;
  const Speeds& speeds_;
  const Region* code_ = nullptr;  // of the instruction that is being timed

  Time now_ = 0;
  Stall stall_ = {};
  Holds holds_;
  Bus bus_;

  // Of the next instruction, as in Passage.
  Time fetched_ = 0, arrives_ = 1;
  bool is_redirected_ = true;
  Stall redirection_ = Stall::kBranch;

  Time ready_[32] = {};  // the first cycle in which a reader of each register can leave decode
  Stall awaited_[32] = {};
  Time drained_ = 0;      // the first cycle with nothing past execute
  Time settled_ = 0;      // the same, of instructions with side effects
  Time custom_free_ = 0;  // the first in which the custom unit takes an instruction
  Time stored_[2] = {};   // when the last two stores left write-back, the latest first
};

}  // namespace in_order

#endif  // KBENCH_SIM_CORES_IN_ORDER_PIPELINE_H_
