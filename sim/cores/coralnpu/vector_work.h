// One execution of a vector instruction, reduced to what its timing depends on besides its word.
// It holds no address and no data.
#ifndef KBENCH_SIM_CORES_CORALNPU_VECTOR_WORK_H_
#define KBENCH_SIM_CORES_CORALNPU_VECTOR_WORK_H_

#include <stdint.h>

#include "engine/table.h"

namespace coralnpu {

struct VectorWork {
  static constexpr uint32_t kMostParts = 8;

  // A part is a micro-op, or for a load or store one register of data.
  struct Part {
    // How long it holds its unit. For a load or store: the steps that wait for its handshake.
    uint32_t cycles;
    // For a load or store: its last row is this far into the cycles of part `last_row_in`.
    // It is 0 if the register has no active element.
    uint32_t last_row_after;
    uint16_t last_row_in;
    // For a permute: the cycles in which the unit works out where its elements come from.
    uint16_t picking_cycles;
  };

  uint8_t parts;
  uint8_t priced_parts;  // how many of `part` are filled in: all, or none if data do not matter
  uint8_t field_shift;   // log2 of the registers from one field of a segment to the next
  // Log2 of the micro-ops that share a register of data, and one of indices.
  uint8_t data_shift : 4, index_shift : 4;
  uint32_t itcm_cycles;  // for which a load keeps fetch from the ITCM
  Part part[kMostParts];

  // With the same word, two that sign alike are timed alike.
  [[gnu::always_inline]] uint64_t Sign(Words& more) const {
    static_assert(sizeof(*this) == 8 + kMostParts * 12, "sign each field");
    for (uint32_t i = 0; i < priced_parts; ++i) {
      more.Push(uint64_t{part[i].cycles} << 32 | part[i].last_row_after);
      more.Push(uint64_t{part[i].last_row_in} << 16 | part[i].picking_cycles);
    }
    const uint32_t shape = parts | field_shift << 8 | data_shift << 16 | index_shift << 20;
    return uint64_t{itcm_cycles} << 32 | shape;
  }
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_VECTOR_WORK_H_
