// The timing of the vector unit. The scalar core hands each instruction to a command queue. It is
// decoded into micro-ops of one register each, which dispatch in order when their sources are
// ready, wait in front of their unit, and leave a reorder buffer in order.
#ifndef KBENCH_SIM_CORES_CORALNPU_VECTOR_UNIT_H_
#define KBENCH_SIM_CORES_CORALNPU_VECTOR_UNIT_H_

#include "cores/coralnpu/load_store_unit.h"
#include "cores/coralnpu/stall.h"
#include "cores/coralnpu/vector_word.h"
#include "cores/coralnpu/vector_work.h"

namespace coralnpu {

class VectorUnit {
 public:
  explicit VectorUnit(const Parameters& parameters);

  Time HasRoom() const { return decodes_.Back(p_.vector_command_queue) + 1; }

  // The first cycle, from `earliest` on, in which the scalar core can hand `word` over.
  Time Accepts(VectorWord word, Time earliest) const;

  // Takes an instruction that was dispatched at `time`. Gives when the scalar core has its result.
  Time Issue(VectorWord word, const VectorWork& work, Time time, LoadStoreUnit& load_store);

  // What held the last instruction up. The scalar core sees only a full queue or a late result.
  Stall cause() const { return cause_; }

  void VisitState(StateVisitor& state, bool blames);

 private:
  // Units of one kind, and the queue in front of them.
  struct Station {
    uint32_t units, entries;
    Releases starts = {}, results = {};

    Time has_room() const { return starts.Back(entries) + 1; }
  };

  struct Operands;

  Time Dispatch(Time earliest, uint32_t reads);
  Time DispatchPart(const Operands& operands, uint32_t part, Time earliest, Time unit_free);
  Time Await(uint32_t source, Time earliest, Time unit_free);
  Time Execute(Station& station, Time dispatched, uint32_t latency, uint32_t units);
  void Write(uint32_t vd, Time ready, Stall producer = Stall::kVector);
  void Retire(Time ready);

  void Compute(VectorWord word, const VectorWork& work, Time earliest);
  void Elementwise(const Operands& operands, Station& station, uint32_t latency, Time earliest);
  void Compare(Operands operands, Station& station, uint32_t latency, Time earliest);
  void Reduce(Operands operands, uint32_t cycles, Time earliest);
  void ReduceFloats(Operands operands, const VectorWork& work, Time earliest);
  void Divide(const Operands& operands, const VectorWork& work, Time earliest);
  void Permute(Operands operands, const VectorWork& work, Time earliest);
  Time Transfer(VectorWord word, const VectorWork& work, Time queued, Time earliest,
                LoadStoreUnit& load_store);

  const Parameters p_;

  Time handed_over_ = 0;
  bool is_configuration_unsettled_ = false;  // for the rest of the cycle `handed_over_`
  Releases decodes_, splits_;

  Time dispatched_ = 0;
  Releases dispatches_;
  uint32_t slots_used_ = 0, ports_used_ = 0;
  Time ready_[32] = {};

  Station alus_, multipliers_, float_units_, reducer_, divider_, handshakes_;
  Time divider_free_ = 0, float_divider_free_ = 0, float_reducer_free_ = 0;
  Releases transfers_;

  Time retired_ = 0;
  Releases retirements_;

  Stall cause_ = Stall::kVector, producer_[32] = {};
  bool has_awaited_source_ = false;  // in the instruction that is being issued
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_VECTOR_UNIT_H_
