// BATCH_MATMUL.
#ifndef KBENCH_BUILTIN_KERNELS_BATCH_MATMUL_H_
#define KBENCH_BUILTIN_KERNELS_BATCH_MATMUL_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/kernels/transpose.h"
#include "builtin/kernels/weighted.h"
#include "builtin/rows.h"

namespace kbench {

constexpr int kBatchAxes = 3;

// One side of the product. The sum wants each matrix as lines of `depth` elements.
struct Matrices {
  const Tensor* tensor;
  int32_t offset;
  int steps[kBatchAxes];  // in elements, along each axis of the batch; 0 where it is broadcast
  void* turned;           // room for the transposed matrices; null if they need no turning
  void* is_turned;        // for a constant, a bool that lasts, so that it is turned only once
};

struct BatchMatMulArgs {
  Matrices left, right;
  const Tensor* output;
  int batches[kBatchAxes];
  int rows, columns, depth;
  Factor factor;
  int32_t output_offset;
};

template <typename T>
const T* AsLines(const Matrices& side) {
  const Tensor& tensor = *side.tensor;
  T* const turned = static_cast<T*>(side.turned);
  bool* const is_turned = static_cast<bool*>(side.is_turned);
  if (!turned) return tensor.data<T>();
  if (is_turned && *is_turned) return turned;
  const int height = tensor.dims[tensor.rank - 2], width = tensor.dims[tensor.rank - 1];
  const Tensor from = {tensor.bytes, 3, {RowCount(tensor, tensor.rank - 2), height, width}};
  const Tensor to = {turned, 3, {from.dims[0], width, height}};
  Transpose<T>({&from, &to, {height * width, 1, width}});
  if (is_turned) *is_turned = true;
  return turned;
}

template <typename T, typename Sum>
inline T LineProduct(const BatchMatMulArgs& args, const T* left, const T* right) {
  Sum sum = 0;
  if constexpr (sizeof(T) == sizeof(float)) {
    for (int d = 0; d < args.depth; ++d) sum += left[d] * right[d];
    return sum;
  } else {
    for (int d = 0; d < args.depth; ++d) {
      sum += (Sum{left[d]} + args.left.offset) * (Sum{right[d]} + args.right.offset);
    }
    return Saturate<T>(RescaleBySign(sum, args.factor) + args.output_offset);
  }
}

template <typename T, typename Sum>
void BatchMatMul(const BatchMatMulArgs& args) {
  const T* const lefts = AsLines<T>(args.left);
  const T* const rights = AsLines<T>(args.right);
  const int *left_steps = args.left.steps, *right_steps = args.right.steps;
  T* results = args.output->mutable_data<T>();
  for (int a = 0; a < args.batches[0]; ++a) {
    for (int b = 0; b < args.batches[1]; ++b) {
      for (int c = 0; c < args.batches[2]; ++c) {
        const T* left = lefts + a * left_steps[0] + b * left_steps[1] + c * left_steps[2];
        const T* right = rights + a * right_steps[0] + b * right_steps[1] + c * right_steps[2];
        for (int row = 0; row < args.rows; ++row, left += args.depth) {
          for (int column = 0; column < args.columns; ++column) {
            *results++ = LineProduct<T, Sum>(args, left, right + column * args.depth);
          }
        }
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_BATCH_MATMUL_H_
