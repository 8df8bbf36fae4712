// The operators that repeat values: FILL, ZEROS_LIKE and BROADCAST_TO.
#ifndef KBENCH_BUILTIN_KERNELS_FILL_H_
#define KBENCH_BUILTIN_KERNELS_FILL_H_

#include "builtin/rows.h"
#include "builtin/tensor.h"

namespace kbench {

struct FillArgs {
  const Tensor* input;
  const Tensor* output;
};

template <typename T>
void Fill(const FillArgs& args) {
  const T value = *args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  const int size = args.output->size();
  if constexpr (sizeof(T) == 1) {
    __builtin_memset(output, value, size);  // what a compiler makes of TFLM's loop
  } else {
    for (int i = 0; i < size; ++i) output[i] = value;
  }
}

template <typename T>
void ZerosLike(const FillArgs& args) {
  __builtin_memset(args.output->mutable_data<T>(), 0, args.output->size() * sizeof(T));
}

struct GrowingAxis {
  int from, to;            // its length in the input and in the output
  int from_step, to_step;  // in elements
};

constexpr int kGrowingRank = 5;

struct BroadcastToArgs {
  const Tensor* input;
  const Tensor* output;
  GrowingAxis axes[kGrowingRank];  // a tensor of lower rank has leading axes of length 1
  int last;                        // the last axis that grows, or -1
};

// Fills the block of the output at `place`, whose entries from `axis` on are 0. Along an axis that
// grows, the first entry is made and the others are copies of it.
template <typename T>
void BroadcastBlock(const BroadcastToArgs& args, int axis, int* place) {
#ifndef __clang__  // GCC at -O3 unrolls the recursion, and warns of axes that it never reaches
  if (axis >= kGrowingRank) __builtin_unreachable();
#endif
  const GrowingAxis& along = args.axes[axis];
  const bool is_last = axis == args.last;
  if (!is_last) {
    for (; place[axis] < along.from; ++place[axis]) BroadcastBlock<T>(args, axis + 1, place);
    place[axis] = 0;
    if (along.from == along.to) return;
  }
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  for (int i = 0; i < kGrowingRank; ++i) {
    input += place[i] * args.axes[i].from_step;
    output += place[i] * args.axes[i].to_step;
  }
  const T* first = is_last ? input : output;
  for (int i = !is_last; i < along.to; ++i) {
    __builtin_memcpy(output + i * along.to_step, first, along.to_step * sizeof(T));
  }
}

template <typename T>
void BroadcastTo(const BroadcastToArgs& args) {
  int place[kGrowingRank] = {};
  if (args.last >= 0) return BroadcastBlock<T>(args, 0, place);
  __builtin_memcpy(args.output->mutable_data<T>(), args.input->data<T>(),
                   args.output->size() * sizeof(T));
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_FILL_H_
