// A vector times a matrix of int8, with a group of the matrix's columns in the lanes.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_VECTOR_MATRIX_H_
#define KBENCH_BUILTIN_KERNELS_RVV_VECTOR_MATRIX_H_

#include "builtin/kernels/rvv/words.h"

namespace kbench {

namespace words {

// Elements that lie `step` apart, each to be taken plus `offset`. That must fit 16 bits.
template <typename T>
struct Line {
  const T* first;
  int step;
  int32_t offset;
};

// Adds the products over `depth` rows. Each element of `columns` starts a row of the lanes.
template <typename T>
[[gnu::always_inline]] inline Words AddProducts(Words sums, Line<T> vector, Line<int8_t> columns,
                                                int depth, size_t vl) {
  uint32_t total = 0;
#pragma GCC unroll 4
  for (; depth > 0; --depth, vector.first += vector.step, columns.first += columns.step) {
    const int32_t value = *vector.first + vector.offset;
    total += value;
    sums = __riscv_vwmacc(sums, value, AsHalves(Load(columns.first, vl), vl), vl);
  }
  return columns.offset ? __riscv_vadd(sums, total * columns.offset, vl) : sums;
}

}  // namespace words

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_VECTOR_MATRIX_H_
