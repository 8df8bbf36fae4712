// The values of timing.toml, which explains them.
#ifndef KBENCH_SIM_CORES_KELVIN_PARAMETERS_H_
#define KBENCH_SIM_CORES_KELVIN_PARAMETERS_H_

#include "engine/job.h"
#include "engine/require.h"

namespace kelvin {

constexpr uint32_t kLineBytes = 32, kMostL0Bytes = 1 << 16, kMostCacheBytes = 1 << 16;
constexpr uint32_t kMostEntries = 32;

struct Parameters {
  explicit Parameters(const Job& job) {
    const Parameter wanted[] = {
        {"memory.latency", 1, 1000, &memory_latency},
        {"fetch.l0_bytes", 128, kMostL0Bytes, &l0_bytes},
        {"fetch.l1_bytes", 128, kMostCacheBytes, &l1_bytes},
        {"data_cache.bytes", 256, kMostCacheBytes, &data_bytes},
        {"data_cache.next_line", 0, 1, &next_line},
        {"dispatch.lanes", 1, 4, &lanes},
        {"latency.multiply", 1, 32, &multiply},
        {"latency.divide", 1, 100, &divide},
        {"load_store.queue_entries", 4, kMostEntries, &load_store_entries},
        {"simd.queue_entries", 4, kMostEntries, &simd_entries},
        {"simd.alu_entries", 4, kMostEntries, &alu_entries},
        {"simd.load_store_entries", 4, kMostEntries, &access_entries},
        {"simd.engine_entries", 4, kMostEntries, &engine_entries},
    };
    TakeParameters(job.parameters, wanted, sizeof(wanted) / sizeof(*wanted));
    auto is_power = [](uint32_t value) { return __builtin_popcount(value) == 1; };
    Require(is_power(l0_bytes) && is_power(l1_bytes) && is_power(data_bytes),
            "a cache's size must be a power of two");
  }

  uint32_t memory_latency, l0_bytes, l1_bytes, data_bytes, next_line, lanes, multiply, divide;
  uint32_t load_store_entries, simd_entries, alu_entries, access_entries, engine_entries;
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_PARAMETERS_H_
