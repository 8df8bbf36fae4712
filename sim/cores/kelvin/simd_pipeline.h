// What follows a SIMD instruction's dispatch: a queue, the issue window, and four units.
#ifndef KBENCH_SIM_CORES_KELVIN_SIMD_PIPELINE_H_
#define KBENCH_SIM_CORES_KELVIN_SIMD_PIPELINE_H_

#include "cores/kelvin/data_cache.h"
#include "cores/kelvin/queue.h"
#include "cores/kelvin/simd_work.h"

namespace kelvin {

class SimdPipeline {
 public:
  explicit SimdPipeline(const Parameters& parameters);

  void Dispatch(const SimdWord& word, uint32_t pc, Command command, const VectorEffect& effect,
                Time now);

  // Runs one cycle, and may be left out while it is idle. `cache` is null unless a SIMD access
  // heads the load/store queue. Gives whether that access has ended.
  bool Tick(Time now, DataCache* cache, Bus& bus);

  bool is_idle() const { return is_idle_; }
  bool is_full() const { return is_full_; }
  bool HasIssuedAll(Time now) const { return now >= all_issued_; }
  bool RanEngine(Time now) const { return engine_ran_ == now; }
  bool RanAlu(Time now) const { return alu_ran_ == now; }
  bool UsedCache(Time now) const { return cache_used_ == now; }
  // Whether a unit stood idle because the work that it would do next was waiting for a register.
  bool AwaitedResult(Time now) const { return awaited_ == now; }
  const SimdWork* in_engine() const { return running_[kEngine]; }

  static constexpr uint32_t kNowhere = 1;
  uint32_t stale_read_pc = kNowhere;  // of a shuffle that the RTL may have let run too soon
  uint64_t convolution_steps = 0, depthwise_steps = 0;

 private:
  static constexpr uint32_t kWindow = 4, kWaitingAccesses = 3, kPool = 256;

  struct WaitingAccess {
    Time earliest;
    SimdWork::Step step;
    bool is_store, is_last;
  };

  RegisterSet HeldRegisters();
  void RunUnits(Time now);
  bool MayStep(Unit unit, const SimdWork& work);
  RegisterSet Issue(RegisterSet held, const uint32_t* room, Time now);

  const uint32_t queue_entries_, unit_entries_[kUnits];
  Queue<SimdWork*> queue_, unit_queues_[kUnits];
  SimdWork *window_[kWindow] = {}, *running_[kUnits] = {};
  uint32_t window_size_ = 0, next_alu_ = 0;
  Queue<WaitingAccess> accesses_;
  RegisterSet pending_[3] = {};  // writes: in this cycle, and in the two before
  RegisterSet freed_[4] = {};    // at the end of a cycle, by its low bits
  bool is_idle_ = true, is_full_ = false;
  Time all_issued_ = 0, engine_ran_ = 0, alu_ran_ = 0, cache_used_ = 0, awaited_ = 0;
  uint32_t spare_count_ = kPool;
  SimdWork* spare_[kPool];
  SimdWork pool_[kPool];
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_SIMD_PIPELINE_H_
