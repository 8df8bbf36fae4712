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
inline void PadAxes(const PadArgs& args, T fill, bool inside, const T*& input, T*& output) {
  if constexpr (kAxis == kPadRank) {
    *output++ = inside ? *input++ : fill;
  } else {
    const PadAxis axis = args.axes[kAxis];
    for (int i = 0; i < axis.length; ++i) {
      PadAxes<kAxis + 1>(args, fill, inside && axis.covers(i), input, output);
    }
  }
}

template <typename T>
inline void PadWith(const PadArgs args, T fill) {
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  PadAxes<0>(args, fill, true, input, output);
}

template <typename T>
void Pad(const PadArgs& args) {
  PadWith(args, static_cast<T>(args.fill));
}

struct PadWithValueArgs {
  PadArgs pad;  // whose `fill` is not used
  const Tensor* value;
};

template <typename T>
void PadWithValue(const PadWithValueArgs& args) {
  PadWith(args.pad, *args.value->data<T>());
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_PAD_H_
