// A tensor as kernels see it: a pointer, and a shape that is known only at run time.
#ifndef KBENCH_BUILTIN_TENSOR_H_
#define KBENCH_BUILTIN_TENSOR_H_

#include <stddef.h>
#include <stdint.h>

namespace kbench {

constexpr int kMaxRank = 6;

struct Tensor {
  const void* bytes;  // 16-byte aligned
  int rank;
  int dims[kMaxRank];

  template <typename T>
  const T* data() const {
    return static_cast<const T*>(bytes);
  }

  // Only for an operator's outputs, which always lie in the arena.
  template <typename T>
  T* mutable_data() const {
    return const_cast<T*>(data<T>());
  }

  int size() const {
    int elements = 1;
    for (int i = 0; i < rank; ++i) elements *= dims[i];
    return elements;
  }

  // The position of an element in a tensor of rank 4.
  int index(int n, int y, int x, int c) const {
    return ((n * dims[1] + y) * dims[2] + x) * dims[3] + c;
  }
};

}  // namespace kbench

#endif  // KBENCH_BUILTIN_TENSOR_H_
