// A tensor as a matrix: the axes before `axis` count its rows, and the rest make up one row.
#ifndef KBENCH_BUILTIN_ROWS_H_
#define KBENCH_BUILTIN_ROWS_H_

#include "builtin/tensor.h"

namespace kbench {

inline int RowCount(const Tensor& tensor, int axis) {
  int rows = 1;
  while (axis > 0) rows *= tensor.dims[--axis];
  return rows;
}

inline int RowLength(const Tensor& tensor, int axis) {
  int length = 1;
  while (axis < tensor.rank) length *= tensor.dims[axis++];
  return length;
}

// For where TFLM copies with a loop, which costs more than memcpy.
template <typename T>
inline void CopyEach(const T* input, int count, T* output) {
  for (int i = 0; i < count; ++i) output[i] = input[i];
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_ROWS_H_
