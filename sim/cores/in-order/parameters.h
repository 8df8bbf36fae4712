// The values of timing.toml, which explains them.
#ifndef KBENCH_SIM_CORES_IN_ORDER_PARAMETERS_H_
#define KBENCH_SIM_CORES_IN_ORDER_PARAMETERS_H_

#include "engine/job.h"
#include "engine/require.h"

namespace in_order {

constexpr uint32_t kMostPenalty = 16, kMostQueued = 8, kMostWays = 16, kMostCacheBytes = 1 << 24;

enum Prediction : uint32_t { kNoPrediction, kStatic, kDynamic };

struct CacheShape {
  uint32_t bytes, line_bytes, ways;
};

struct Parameters {
  explicit Parameters(const Job& job) {
    const Parameter wanted[] = {
        {"alu.use_penalty", 0, kMostPenalty, &alu_use},
        {"load.use_penalty", 0, kMostPenalty, &load_use},
        {"load.misaligned", 0, 1, &allows_misaligned},
        {"shift.use_penalty", 0, kMostPenalty, &shift_use},
        {"shift.bits_per_cycle", 1, 32, &shift_bits},
        {"multiply.cycles", 1, 1000, &multiply_cycles},
        {"multiply.use_penalty", 0, kMostPenalty, &multiply_use},
        {"divide.cycles", 1, 1000, &divide_cycles},
        {"divide.use_penalty", 0, kMostPenalty, &divide_use},
        {"custom.use_penalty", 0, kMostPenalty, &custom_use},
        {"custom.gap", 0, 1000, &custom_gap},
        {"branch.prediction", kNoPrediction, kDynamic, &prediction},
        {"branch.taken_penalty", 0, kMostPenalty, &taken_penalty},
        {"branch.miss_penalty", 0, kMostPenalty, &miss_penalty},
        {"branch.history_entries", 1, 1 << 16, &history_entries},
        {"instruction_cache.bytes", 0, kMostCacheBytes, &code.bytes},
        {"instruction_cache.line_bytes", 4, 1024, &code.line_bytes},
        {"instruction_cache.ways", 1, kMostWays, &code.ways},
        {"instruction_cache.misses_in", 0, 1, &misses_in_fetch},
        {"data_cache.bytes", 0, kMostCacheBytes, &data.bytes},
        {"data_cache.line_bytes", 4, 1024, &data.line_bytes},
        {"data_cache.ways", 1, kMostWays, &data.ways},
        {"data_cache.write_policy", 0, 1, &writes_back},
        {"data_cache.replays", 0, 1, &replays},
        {"data_cache.skips_upper_half", 0, 1, &skips_upper_half},
        {"bus.bytes", 4, 64, &bus_bytes},
        {"bus.first_beat", 1, 1000, &first_beat},
        {"bus.next_beat", 1, 1000, &next_beat},
        {"bus.queue_entries", 0, kMostQueued, &queue_entries},
        {"bus.shared", 0, 1, &is_shared},
        {"bus.handover", 0, 1000, &handover},
    };
    TakeParameters(job.parameters, wanted, sizeof(wanted) / sizeof(*wanted));
    Check(code, "instruction_cache");
    Check(data, "data_cache");
    RequirePower(history_entries, "branch.history_entries");
    RequirePower(bus_bytes, "bus.bytes");
    Require(taken_penalty <= miss_penalty,
            "branch.miss_penalty must be at least branch.taken_penalty");
  }

  // How many stages after decode a branch's outcome is known.
  uint32_t resolving_stage() const { return miss_penalty - taken_penalty; }

  uint32_t alu_use, load_use, allows_misaligned, shift_use, shift_bits, multiply_cycles,
      multiply_use;
  uint32_t divide_cycles, divide_use, custom_use, custom_gap;
  uint32_t prediction, taken_penalty, miss_penalty, history_entries;
  CacheShape code, data;
  uint32_t misses_in_fetch, writes_back, replays, skips_upper_half;
  uint32_t bus_bytes, first_beat, next_beat, queue_entries, is_shared, handover;

 private:
  static bool IsPower(uint32_t value) { return __builtin_popcount(value) == 1; }
  static void RequirePower(uint32_t value, const char* name) {
    Require(IsPower(value), name, " must be a power of two");
  }
  static void Check(const CacheShape& shape, const char* name) {
    Require(IsPower(shape.line_bytes), name, ".line_bytes must be a power of two");
    const uint32_t set_bytes = shape.line_bytes * shape.ways;
    Require(!shape.bytes || (shape.bytes % set_bytes == 0 && IsPower(shape.bytes / set_bytes)),
            name, ".bytes must be 0, or line_bytes times ways times a power of two");
  }
};

}  // namespace in_order

#endif  // KBENCH_SIM_CORES_IN_ORDER_PARAMETERS_H_
