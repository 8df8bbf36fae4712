// What the kernels that work element by element have in common.
#ifndef KBENCH_BUILTIN_KERNELS_ELEMENTWISE_H_
#define KBENCH_BUILTIN_KERNELS_ELEMENTWISE_H_

#include "builtin/kernels/signed_rounding.h"
#include "builtin/tensor.h"

namespace kbench {

struct UnaryArgs {
  const Tensor* input;
  const Tensor* output;
};

template <typename T>
constexpr int32_t kHighest = T(-1) < 0 ? (1u << (8 * sizeof(T) - 1)) - 1 : T(-1);

template <typename T>
constexpr int32_t kLowest = T(-1) < 0 ? -kHighest<T> - 1 : 0;

template <typename T>
inline T Saturate(int32_t value) {
  return static_cast<T>(Clamp(value, kLowest<T>, kHighest<T>));
}

// Applies `function` to each element of args.input, into args.output.
template <typename In, typename Out = In, typename Args, typename Function>
inline void Map(const Args& args, Function function) {
  const In* input = args.input->template data<In>();
  Out* output = args.output->template mutable_data<Out>();
  const int size = args.input->size();
  for (int i = 0; i < size; ++i) output[i] = static_cast<Out>(function(input[i]));
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_ELEMENTWISE_H_
