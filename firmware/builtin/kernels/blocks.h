// The operators that trade blocks of an image's pixels for batches or for depth.
#ifndef KBENCH_BUILTIN_KERNELS_BLOCKS_H_
#define KBENCH_BUILTIN_KERNELS_BLOCKS_H_

#include "builtin/stop.h"
#include "builtin/tensor.h"

namespace kbench {

struct BatchBlocksArgs {
  const Tensor* input;
  const Tensor* output;
  const Tensor* block;    // its height, and its width if the tensors have one
  const Tensor* margins;  // the paddings or the crops
};

// A tensor of rank 3 is an image one pixel wide.
struct BlockImage {
  int batches, height, width, depth;

  explicit BlockImage(const Tensor& tensor)
      : batches(tensor.dims[0]),
        height(tensor.dims[1]),
        width(tensor.rank == 4 ? tensor.dims[2] : 1),
        depth(tensor.dims[tensor.rank - 1]) {}

  int pixel(int n, int y, int x) const { return ((n * height + y) * width + x) * depth; }
};

// Calls `visit` for each pixel of `batched`, with whether `whole` has it and where each holds it.
// Unsigned sums put whatever the parameters may be either inside `whole` or plainly outside.
template <typename Visit>
inline void EachBlockPixel(const BatchBlocksArgs& args, const BlockImage batched,
                           const BlockImage whole, const char* fault, Visit visit) {
  const bool is_wide = args.input->rank == 4;
  const uint32_t *block = args.block->data<uint32_t>(), *margins = args.margins->data<uint32_t>();
  const uint32_t down = block[0], across = is_wide ? block[1] : 1;
  const uint32_t top = margins[0], left = is_wide ? margins[2] : 0;
  if (across == 0) Stop(fault);
  for (int n = 0; n < batched.batches; ++n) {
    const int image = n % whole.batches, phase = n / whole.batches;
    for (int y = 0; y < batched.height; ++y) {
      const uint32_t row = y * down + phase / across - top;
      for (int x = 0; x < batched.width; ++x) {
        const uint32_t column = x * across + phase % across - left;
        const bool inside = row < static_cast<uint32_t>(whole.height) &&
                            column < static_cast<uint32_t>(whole.width);
        visit(inside, batched.pixel(n, y, x), inside ? whole.pixel(image, row, column) : 0);
      }
    }
  }
}

// TFLM pads with 0 even where there is a zero point.
template <typename T>
void SpaceToBatch(const BatchBlocksArgs& args) {
  const BlockImage whole(*args.input), batched(*args.output);
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  EachBlockPixel(args, batched, whole, "bounds SPACE_TO_BATCH_ND",
                 [=](bool inside, int to, int from) {
                   if (inside) {
                     __builtin_memcpy(output + to, input + from, whole.depth * sizeof(T));
                   } else {
                     __builtin_memset(output + to, 0, whole.depth * sizeof(T));
                   }
                 });
}

template <typename T>
void BatchToSpace(const BatchBlocksArgs& args) {
  const BlockImage batched(*args.input), whole(*args.output);
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  EachBlockPixel(args, batched, whole, "bounds BATCH_TO_SPACE_ND",
                 [=](bool inside, int from, int to) {
                   if (inside) __builtin_memcpy(output + to, input + from, whole.depth * sizeof(T));
                 });
}

struct DepthBlocksArgs {
  const Tensor* input;
  const Tensor* output;
  int block;
};

// Calls `visit` with the position of each element in `wide`, and with its position in `deep`.
template <typename Visit>
inline void EachBlockElement(const Tensor wide, const Tensor deep, int block, Visit visit) {
  for (int n = 0; n < wide.dims[0]; ++n) {
    for (int y = 0; y < wide.dims[1]; ++y) {
      for (int x = 0; x < wide.dims[2]; ++x) {
        const int layer = (y % block * block + x % block) * wide.dims[3];
        for (int c = 0; c < wide.dims[3]; ++c) {
          visit(wide.index(n, y, x, c), deep.index(n, y / block, x / block, layer + c));
        }
      }
    }
  }
}

template <typename T>
void DepthToSpace(const DepthBlocksArgs& args) {
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  EachBlockElement(*args.output, *args.input, args.block,
                   [=](int to, int from) { output[to] = input[from]; });
}

template <typename T>
void SpaceToDepth(const DepthBlocksArgs& args) {
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  EachBlockElement(*args.input, *args.output, args.block,
                   [=](int from, int to) { output[to] = input[from]; });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_BLOCKS_H_
