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
  // Not int, or each int32 that is stored would make the compiler read these again.
  long length[kSliceRank], first[kSliceRank], end[kSliceRank];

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
    for (long i = box.first[kAxis]; i < box.end[kAxis]; ++i) {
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

// Like TFLM, it makes a call for each row of the patch.
template <typename T>
void PatchRows(int axis, int rank, const int* corner, const int* lengths, const int* from_steps,
               const int* to_steps, const T* patch, T* output) {
  output += corner[axis] * to_steps[axis];
  if (axis + 1 == rank) {
    __builtin_memcpy(output, patch, lengths[axis] * sizeof(T));
    return;
  }
  for (int i = 0; i < lengths[axis]; ++i) {
    PatchRows(axis + 1, rank, corner, lengths, from_steps, to_steps, patch + i * from_steps[axis],
              output + i * to_steps[axis]);
  }
}

template <typename T>
void UpdateSlice(const UpdateSliceArgs& args) {
  const Tensor &patch = *args.patch, &whole = *args.output;
  const bool covers_all = patch.size() == whole.size();
  __builtin_memcpy(whole.mutable_data<T>(), (covers_all ? patch : *args.input).data<T>(),
                   whole.size() * sizeof(T));
  if (covers_all || patch.size() == 0) return;
  int corner[kMaxRank], from_steps[kMaxRank], to_steps[kMaxRank];
  for (int i = 0; i < whole.rank; ++i) {
    corner[i] = static_cast<int>(Within<int64_t>(args.corner[i], 0, whole.dims[i] - patch.dims[i]));
    from_steps[i] = RowLength(patch, i + 1);
    to_steps[i] = RowLength(whole, i + 1);
  }
  PatchRows(0, whole.rank, corner, patch.dims, from_steps, to_steps, patch.data<T>(),
            whole.mutable_data<T>());
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SLICE_H_
