// EMBEDDING_LOOKUP.
#ifndef KBENCH_BUILTIN_KERNELS_EMBEDDING_H_
#define KBENCH_BUILTIN_KERNELS_EMBEDDING_H_

#include "builtin/tensor.h"

namespace kbench {

struct EmbeddingLookupArgs {
  const Tensor* indices;
  const Tensor* table;
  const Tensor* output;
  int row_length;
  float scale;  // of an int8 table whose rows become floats
};

template <typename T, typename Out>
void EmbeddingLookup(const EmbeddingLookupArgs& args) {
  const int length = args.row_length;
  const int32_t* indices = args.indices->data<int32_t>();
  Out* results = args.output->mutable_data<Out>();
  for (int i = 0; i < args.indices->dims[0]; ++i, results += length) {
    if (indices[i] < 0 || indices[i] >= args.table->dims[0]) return;
    const T* row = args.table->data<T>() + indices[i] * length;
    if constexpr (sizeof(T) == sizeof(Out)) {
      __builtin_memcpy(results, row, length * sizeof(T));
    } else {
      for (int j = 0; j < length; ++j) results[j] = row[j] * args.scale;
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_EMBEDDING_H_
