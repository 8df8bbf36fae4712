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

// One loop for each axis from kAxis on. `outside` says whether an outer loop is in the padding.
template <int kAxis, typename T>
inline void PadLoops(const PadArgs& args, T fill, bool outside, const T*& input, T*& output) {
  const PadAxis axis = args.axes[kAxis];
  for (int i = 0; i < axis.length; ++i) {
    const bool is_before = outside | (i < axis.begin);
    if constexpr (kAxis + 1 < kPadRank) {
      PadLoops<kAxis + 1>(args, fill, is_before || i >= axis.end, input, output);
    } else {
      *output++ = is_before || i >= axis.end ? fill : *input++;
    }
  }
}

template <int kAxis, typename T>
inline void PadAxes(const PadArgs args, bool inside, const T*& input, T*& output) {
  PadLoops<kAxis>(args, static_cast<T>(args.fill), !inside, input, output);
}

template <typename T>
void Pad(const PadArgs& args) {
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  PadAxes<0>(args, true, input, output);
}

struct PadWithValueArgs {
  PadArgs pad;  // whose `fill` is not used
  const Tensor* value;
};

template <typename T>
void PadWithValue(const PadWithValueArgs& args) {
  const PadArgs pad = args.pad;
  const T* input = pad.input->data<T>();
  T* output = pad.output->mutable_data<T>();
  PadLoops<0>(pad, *args.value->data<T>(), false, input, output);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_PAD_H_
