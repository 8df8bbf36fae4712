// Indices and bounds, which a model may hold in 32 or 64 bits and may compute as it runs.
#ifndef KBENCH_BUILTIN_INTEGERS_H_
#define KBENCH_BUILTIN_INTEGERS_H_

#include "builtin/tensor.h"

namespace kbench {

struct Integers {
  const Tensor* tensor;
  bool is_wide;

  int64_t operator[](int i) const {
    return is_wide ? tensor->data<int64_t>()[i] : tensor->data<int32_t>()[i];
  }
};

template <typename T>
T Within(T value, T least, T most) {
  return value < least ? least : value > most ? most : value;
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_INTEGERS_H_
