// The operators that pick rows by index. An index out of range stops the run, as it does in TFLM.
#ifndef KBENCH_BUILTIN_KERNELS_GATHER_H_
#define KBENCH_BUILTIN_KERNELS_GATHER_H_

#include "builtin/rows.h"
#include "builtin/stop.h"
#include "builtin/tensor.h"

namespace kbench {

struct GatherArgs {
  const Tensor* input;
  const Tensor* indices;
  const Tensor* output;
  int batches;  // each has its own indices
  int tables;   // in a batch
  int rows;     // in a table
  int picks;    // from each table
  int length;   // of a row
};

template <typename T>
void Gather(const GatherArgs& args) {
  const GatherArgs all = args;
  const T* input = all.input->data<T>();
  const uint32_t* indices = all.indices->data<uint32_t>();
  T* output = all.output->mutable_data<T>();
  for (int batch = 0; batch < all.batches; ++batch, indices += all.picks) {
    for (int table = batch * all.tables; table < (batch + 1) * all.tables; ++table) {
      for (int pick = 0; pick < all.picks; ++pick) {
        if (indices[pick] >= static_cast<uint32_t>(all.rows)) Stop("bounds GATHER");
        __builtin_memcpy(output + (table * all.picks + pick) * all.length,
                         input + (table * all.rows + indices[pick]) * all.length,
                         all.length * sizeof(T));
      }
    }
  }
}

struct GatherNdArgs {
  const Tensor* input;
  const Tensor* indices;
  const Tensor* output;
};

// As in TFLM, only the position that a set of indices adds up to must be inside the input.
template <typename T>
void GatherNd(const GatherNdArgs& args) {
  const int last = args.indices->rank - 1, depth = args.indices->dims[last];
  const int picks = RowCount(*args.indices, last), length = RowLength(*args.input, depth);
  const uint32_t furthest = args.input->size() - length;
  uint32_t steps[kMaxRank];
  for (int axis = 0; axis < depth; ++axis) steps[axis] = RowLength(*args.input, axis + 1);
  const T* input = args.input->data<T>();
  const uint32_t* indices = args.indices->data<uint32_t>();
  T* output = args.output->mutable_data<T>();
  for (int pick = 0; pick < picks; ++pick) {
    uint32_t start = 0;
    for (int axis = 0; axis < depth; ++axis) start += indices[pick * depth + axis] * steps[axis];
    if (start > furthest) Stop("bounds GATHER_ND");
    __builtin_memcpy(output + pick * length, input + start, length * sizeof(T));
  }
}

struct EmbeddingLookupArgs {
  const Tensor* table;
  const Tensor* indices;
  const Tensor* output;
  float scale;  // of an integer table that gives floats
};

template <typename T, typename Out>
void EmbeddingLookup(const EmbeddingLookupArgs& args) {
  const int length = RowLength(*args.table, 1);
  for (int pick = 0; pick < args.indices->dims[0]; ++pick) {
    const int32_t index = args.indices->data<int32_t>()[pick];
    if (index < 0 || index >= args.table->dims[0]) Stop("bounds EMBEDDING_LOOKUP");
    const T* row = args.table->data<T>() + index * length;
    Out* output = args.output->mutable_data<Out>() + pick * length;
    if constexpr (sizeof(T) == sizeof(Out)) {
      __builtin_memcpy(output, row, length * sizeof(T));
    } else {
      for (int i = 0; i < length; ++i) output[i] = static_cast<float>(row[i]) * args.scale;
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_GATHER_H_
