// The copies whose sources a table names: GATHER, and an uneven RESIZE_NEAREST_NEIGHBOR.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_PICKS_H_
#define KBENCH_BUILTIN_KERNELS_RVV_PICKS_H_

#include "builtin/kernels/gather.h"
#include "builtin/kernels/rvv/runs.h"

namespace kbench {

template <typename T>
void VectorGather(const GatherArgs& args) {
  const GatherArgs all = args;
  const size_t bytes = all.length * sizeof(T);
  const uint8_t* table = all.input->data<uint8_t>();
  const uint32_t* indices = all.indices->data<uint32_t>();
  uint8_t* output = all.output->mutable_data<uint8_t>();
  for (int pick = 0; pick < all.batches * all.picks && all.tables; ++pick) {
    if (indices[pick] >= static_cast<uint32_t>(all.rows)) Stop("bounds GATHER");
  }
  if (!bytes) return;
  runs::WithCopier(bytes, [&](auto copy) {
    for (int batch = 0; batch < all.batches; ++batch, indices += all.picks) {
      for (int left = all.tables; left > 0; --left, table += all.rows * bytes) {
        for (int pick = 0; pick < all.picks; ++pick, output += bytes) {
          copy(table + indices[pick] * bytes, output);
        }
      }
    }
  });
}

struct VectorResizeNearestArgs {
  const Tensor* input;
  const Tensor* output;
  const int32_t* rows;     // for each of the output's, the byte at which its source starts
  const int32_t* columns;  // the same, within a row
  int row_count, column_count, pixel_bytes;
};

template <typename = void>
void VectorResizeNearest(const VectorResizeNearestArgs& args) {
  const VectorResizeNearestArgs all = args;
  const int row_bytes = all.column_count * all.pixel_bytes;
  uint8_t* output = all.output->mutable_data<uint8_t>();
  for (int y = 0; y < all.row_count; ++y, output += row_bytes) {
    if (y > 0 && all.rows[y] == all.rows[y - 1]) {
      runs::Copy(output - row_bytes, output, row_bytes);
      continue;
    }
    const uint8_t* row = all.input->data<uint8_t>() + all.rows[y];
    runs::WithCopier(all.pixel_bytes, [&](auto copy) {
      for (int x = 0; x < all.column_count; ++x) {
        copy(row + all.columns[x], output + x * all.pixel_bytes);
      }
    });
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_PICKS_H_
