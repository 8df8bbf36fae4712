// The timing model's parameters. Their values and meanings are in timing.toml.
#ifndef KBENCH_SIM_CORES_CORALNPU_PARAMETERS_H_
#define KBENCH_SIM_CORES_CORALNPU_PARAMETERS_H_

#include <stdint.h>

#include "engine/job.h"

namespace coralnpu {

// Each is SECTION, KEY, and the least and most that the model can hold.
#define CORALNPU_PARAMETERS(X)               \
  X(fetch, row_bytes, 4, 64)                 \
  X(fetch, buffer_entries, 1, 64)            \
  X(fetch, rows_ahead, 0, 63)                \
  X(fetch, after_waiting, 0, 1000)           \
  X(fetch, flush, 0, 1000)                   \
  X(dispatch, lanes, 1, 64)                  \
  X(dispatch, in_flight, 1, 64)              \
  X(dispatch, retire_width, 1, 64)           \
  X(dispatch, register_file, 0, 1000)        \
  X(latency, alu, 1, 1000)                   \
  X(latency, multiply, 1, 1000)              \
  X(latency, divide, 0, 1000)                \
  X(latency, float, 1, 1000)                 \
  X(latency, float_convert, 1, 1000)         \
  X(latency, float_divide, 1, 1000)          \
  X(latency, float_to_integer, 0, 1000)      \
  X(load_store, queue_entries, 1, 64)        \
  X(load_store, load, 0, 1000)               \
  X(load_store, store, 0, 1000)              \
  X(memory, tcm_row, 1, 1000)                \
  X(memory, bus_row, 1, 1000)                \
  X(vector, command_queue, 1, 64)            \
  X(vector, decode_width, 1, 64)             \
  X(vector, decoded_queue, 1, 64)            \
  X(vector, micro_op_queue, 1, 63)           \
  X(vector, to_decode, 1, 1000)              \
  X(vector, to_dispatch, 0, 1000)            \
  X(vector, dispatch_width, 1, 64)           \
  X(vector, read_ports, 3, 1000)             \
  X(vector, reorder_buffer, 1, 64)           \
  X(vector, retire_width, 1, 64)             \
  X(vector, alus, 1, 64)                     \
  X(vector, multipliers, 1, 64)              \
  X(vector, float_units, 1, 64)              \
  X(vector, wide_station, 1, 64)             \
  X(vector, narrow_station, 1, 64)           \
  X(vector_latency, logic, 1, 1000)          \
  X(vector_latency, add, 1, 1000)            \
  X(vector_latency, multiply, 1, 1000)       \
  X(vector_latency, reduce, 1, 1000)         \
  X(vector_latency, permute, 1, 1000)        \
  X(vector_latency, divide, 1, 1000)         \
  X(vector_latency, float, 1, 1000)          \
  X(vector_latency, float_estimate, 1, 1000) \
  X(vector_float, divide, 1, 1000)           \
  X(vector_float, reduce_element, 1, 1000)   \
  X(vector_float, reduce_result, 0, 1000)    \
  X(vector_divide, setup, 0, 1000)           \
  X(vector_divide, bits_per_cycle, 1, 32)    \
  X(vector_memory, handshake, 0, 1000)       \
  X(vector_memory, pending, 1, 64)           \
  X(vector_memory, results, 1, 64)           \
  X(vector_memory, write_back, 1, 1000)

struct Parameters {
#define KBENCH_FIELD(section, key, least, most) uint32_t section##_##key;
  CORALNPU_PARAMETERS(KBENCH_FIELD)
#undef KBENCH_FIELD

  // For each row that an access or a fetch touches.
  uint32_t RowCycles(const Region& region) const {
    return (region.is_on_bus ? memory_bus_row : memory_tcm_row) + region.wait_states;
  }
};

// Refuses the job if the model cannot hold them.
Parameters ParametersOf(const Job& job);

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_PARAMETERS_H_
