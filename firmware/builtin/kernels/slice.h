// SLICE and DYNAMIC_UPDATE_SLICE, whose bounds are read as the model runs.
#ifndef KBENCH_BUILTIN_KERNELS_SLICE_H_
#define KBENCH_BUILTIN_KERNELS_SLICE_H_

#include "builtin/integers.h"
#include "builtin/rows.h"
#include "builtin/stop.h"
#include "builtin/tensor.h"

namespace kbench {

constexpr int kSliceRank = 5;

struct SliceArgs {
  const Tensor* input;
  const Tensor* output;
  Integers begin;
  Integers size;  // -1 takes the rest of an axis
};

// A box inside a tensor. One of lower rank has leading axes of length 1.
struct SliceBox {
  int length[kSliceRank], first[kSliceRank], end[kSliceRank];

  explicit SliceBox(const SliceArgs& args) {
    int elements = 1;
    for (int i = 0, axis = args.input->rank - kSliceRank; i < kSliceRank; ++i, ++axis) {
      length[i] = axis < 0 ? 1 : args.input->dims[axis];
      first[i] = axis < 0 ? 0 : static_cast<int>(args.begin[axis]);
      if (first[i] < 0 || first[i] > length[i]) Stop("bounds SLICE");
      const int size = axis < 0 ? 1 : static_cast<int>(args.size[axis]);
      if (size < -1 || size > length[i] - first[i]) Stop("bounds SLICE");
      end[i] = size < 0 ? length[i] : first[i] + size;
      elements *= end[i] - first[i];
    }
    if (elements != args.output->size()) Stop("bounds SLICE");
  }
};

// One loop for each axis from kAxis on. `outer` is the position among the axes before it.
template <int kAxis, typename T>
inline void SliceAxes(const SliceBox& box, int outer, const T* input, T*& output) {
  if constexpr (kAxis == kSliceRank) {
    *output++ = input[outer];
  } else {
    for (int i = box.first[kAxis]; i < box.end[kAxis]; ++i) {
      SliceAxes<kAxis + 1>(box, outer * box.length[kAxis] + i, input, output);
    }
  }
}

template <typename T>
void Slice(const SliceArgs& args) {
  T* output = args.output->mutable_data<T>();
  SliceAxes<0>(SliceBox(args), 0, args.input->data<T>(), output);
}

struct UpdateSliceArgs {
  const Tensor* input;
  const Tensor* patch;
  const Tensor* output;
  Integers corner;  // moved as far as it takes for the patch to fit
};

struct PatchAxis {
  int first, count, patch_step, output_step;
};

template <typename T>
void PatchAxes(const PatchAxis* axis, int axes_left, const T* patch, T* output) {
  output += axis->first * axis->output_step;
  if (axes_left == 1) {
    __builtin_memcpy(output, patch, axis->count * sizeof(T));
    return;
  }
  for (int i = 0; i < axis->count; ++i) {
    PatchAxes(axis + 1, axes_left - 1, patch + i * axis->patch_step,
              output + i * axis->output_step);
  }
}

template <typename T>
void UpdateSlice(const UpdateSliceArgs& args) {
  const Tensor &patch = *args.patch, &whole = *args.output;
  const bool covers_all = patch.size() == whole.size();
  __builtin_memcpy(whole.mutable_data<T>(), (covers_all ? patch : *args.input).data<T>(),
                   whole.size() * sizeof(T));
  if (covers_all || patch.size() == 0) return;
  PatchAxis axes[kMaxRank];
  for (int i = 0; i < whole.rank; ++i) {
    const int64_t first = Within<int64_t>(args.corner[i], 0, whole.dims[i] - patch.dims[i]);
    axes[i] = {static_cast<int>(first), patch.dims[i], RowLength(patch, i + 1),
               RowLength(whole, i + 1)};
  }
  PatchAxes(axes, whole.rank, patch.data<T>(), whole.mutable_data<T>());
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SLICE_H_
