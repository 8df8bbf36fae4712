// The operators that turn axes round: MIRROR_PAD and REVERSE_V2.
#ifndef KBENCH_BUILTIN_KERNELS_MIRROR_H_
#define KBENCH_BUILTIN_KERNELS_MIRROR_H_

#include "builtin/integers.h"
#include "builtin/rows.h"
#include "builtin/tensor.h"

namespace kbench {

struct MirrorPadArgs {
  const Tensor* input;
  const Tensor* output;
  Integers paddings;
  int skipped;  // 1 if the element at an edge is not repeated, or else 0
};

// The index that lands on `index` of a padded axis. Where there is more padding than there is to
// mirror, TFLM repeats an element. One that it would take from past the end is the last.
inline int MirroredIndex(int index, int before, int length, int skipped) {
  if (index < before) {
    const int mirrored = before - index - 1 + skipped;
    return mirrored < length ? mirrored : length - 1;
  }
  const int beyond = index - before - length;
  if (beyond < 0) return index - before;
  const int mirrored = length - 1 - skipped - beyond;
  return mirrored > 0 ? mirrored : 0;
}

// Like TFLM, it works out each element's place from its position, by division.
template <typename T>
void MirrorPad(const MirrorPadArgs& args) {
  const Tensor &from = *args.input, &to = *args.output;
  int from_steps[kMaxRank], to_steps[kMaxRank];
  for (int axis = 0; axis < to.rank; ++axis) {
    from_steps[axis] = RowLength(from, axis + 1);
    to_steps[axis] = RowLength(to, axis + 1);
  }
  for (int i = 0, size = to.size(); i < size; ++i) {
    int source = 0;
    for (int axis = 0, rest = i; axis < to.rank; rest %= to_steps[axis++]) {
      const int padding = static_cast<int>(args.paddings[2 * axis]);
      source += from_steps[axis] * MirroredIndex(rest / to_steps[axis], padding > 0 ? padding : 0,
                                                 from.dims[axis], args.skipped);
    }
    to.mutable_data<T>()[i] = from.data<T>()[source];
  }
}

struct ReverseArgs {
  const Tensor* input;
  const Tensor* output;
  int runs;    // the axes before those that are reversed
  int count;   // those axes, as one
  int length;  // the axes after them
};

template <typename T>
void Reverse(const ReverseArgs& args) {
  const int count = args.count, length = args.length;
  const T* input = args.input->data<T>();
  const T* const end = input + args.runs * count * length;
  T* output = args.output->mutable_data<T>();
  if (length == 1) {
    for (int run = 0, runs = args.runs; run < runs; ++run) {
      const T* const first = input + run * count;
      T* to = output + run * count;
      for (const T* from = first + count; from != first;) *to++ = *--from;
    }
    return;
  }
  for (; input != end; input += count * length, output += count * length) {
    for (int i = 0; i < count; ++i) {
      __builtin_memcpy(output + (count - 1 - i) * length, input + i * length, length * sizeof(T));
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_MIRROR_H_
