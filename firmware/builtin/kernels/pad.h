#ifndef KBENCH_BUILTIN_KERNELS_PAD_H_
#define KBENCH_BUILTIN_KERNELS_PAD_H_

#include "builtin/tensor.h"

namespace kbench {

// An axis of the output, of which the input covers [begin, end).
struct PadAxis {
  int begin, end, length;

  bool covers(int i) const { return begin <= i && i < end; }
};

constexpr int kPadRank = 5;

struct PadArgs {
  const Tensor* input;
  const Tensor* output;
  PadAxis axes[kPadRank];  // a tensor of lower rank has leading axes of length 1
  int fill;
};

// One loop for each axis from kAxis on. `inside` says whether the outer loops are in the input.
template <int kAxis, typename T>
inline void PadAxes(const PadArgs& args, bool inside, const T*& input, T*& output) {
  if constexpr (kAxis == kPadRank) {
    *output++ = inside ? *input++ : static_cast<T>(args.fill);
  } else {
    const PadAxis axis = args.axes[kAxis];
    for (int i = 0; i < axis.length; ++i) {
      PadAxes<kAxis + 1>(args, inside && axis.covers(i), input, output);
    }
  }
}

template <typename T>
void Pad(const PadArgs& args) {
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  PadAxes<0>(args, true, input, output);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_PAD_H_
