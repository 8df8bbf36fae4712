// Stands in for the core of a job that names none: each instruction takes one cycle.
#ifndef KBENCH_SIM_ENGINE_COUNTER_H_
#define KBENCH_SIM_ENGINE_COUNTER_H_

#include "engine/core.h"

class InstructionCounter {
 public:
  using Decoded = Instruction;
  static constexpr const char* kStallNames[] = {"other"};

  explicit InstructionCounter(const Job& job) : isa_(job.hart.isa) {
    TakeParameters(job.parameters, nullptr, 0);
  }

  Decoded Decode(const Region& code, uint32_t pc) const { return ::Decode(code.WordAt(pc), isa_); }

  void Step(const Decoded&, OpClass, const Region&, uint32_t, const Effect&, const VectorEffect&) {
    ++count_;
  }

  Time now() const { return count_ - 1; }
  int stall() const { return 0; }

  static constexpr uint32_t kSignatureBits = 0;
  void VisitState(StateVisitor& state) { state.Exact(count_); }
  uint64_t SignAccess(const Access&, bool) const { return 0; }
  uint64_t Sign(const Decoded&, const Effect&, const Hart&, Words&) const { return 0; }

 private:
  const Isa isa_;
  Time count_ = 0;
};

#endif  // KBENCH_SIM_ENGINE_COUNTER_H_
