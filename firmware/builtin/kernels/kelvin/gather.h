// GATHER.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_GATHER_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_GATHER_H_

#include "builtin/kernels/gather.h"
#include "builtin/kernels/kelvin/moves.h"

namespace kbench {

template <typename T>
void KelvinGather(const GatherArgs& args) {
  const GatherArgs all = args;
  const int bytes = all.length * sizeof(T);
  const uint8_t* table = all.input->data<uint8_t>();
  const uint32_t* indices = all.indices->data<uint32_t>();
  uint8_t* output = all.output->mutable_data<uint8_t>();
  for (int batch = 0; batch < all.batches; ++batch, indices += all.picks) {
    for (int left = all.tables; left > 0; --left, table += all.rows * bytes) {
      for (int pick = 0; pick < all.picks; ++pick, output += bytes) {
        if (indices[pick] >= static_cast<uint32_t>(all.rows)) Stop("bounds GATHER");
        kelvin::moves::CopyRun(table + indices[pick] * bytes, output, bytes);
      }
    }
  }
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_GATHER_H_
