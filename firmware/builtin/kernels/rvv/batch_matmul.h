// BATCH_MATMUL in int8, with a group of the output's columns in the lanes.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_BATCH_MATMUL_H_
#define KBENCH_BUILTIN_KERNELS_RVV_BATCH_MATMUL_H_

#include "builtin/kernels/batch_matmul.h"
#include "builtin/kernels/rvv/vector_matrix.h"

namespace kbench {

// One side of the product, as lines of `depth` elements. Steps are in elements.
struct VectorMatrices {
  const Tensor* tensor;  // or null, and then it is `packed`
  const void* packed;
  int32_t offset;
  int steps[kBatchAxes];
  int line_step, depth_step;
};

struct VectorBatchMatMulArgs {
  VectorMatrices left, right;
  const Tensor* output;
  int batches[kBatchAxes];
  int rows, columns, depth;
  Factor factor;
  int32_t output_offset;
  int tile_columns;  // at most a group of lanes
  void* tile;        // [depth, tile_columns], for a right side whose lines do not lie side by side
};

namespace words {

inline void MultiplyMatrices(const VectorBatchMatMulArgs& args, const int8_t* left,
                             const int8_t* right, int8_t* output) {
  const int depth = args.depth, columns = args.columns;
  for (int first = 0; first < columns; first += args.tile_columns) {
    const int vl = Clamp(columns - first, 1, args.tile_columns);
    Line<int8_t> group = {right + first * args.right.line_step, args.right.depth_step,
                          args.right.offset};
    if (int8_t* const tile = static_cast<int8_t*>(args.tile)) {
      for (int d = 0; d < depth; ++d) {
        Store(tile + d * vl, LoadEvery(group.first + d, args.right.line_step, vl), vl);
      }
      group = {tile, vl, group.offset};
    }
    for (int row = 0; row < args.rows; ++row) {
      const Line<int8_t> line = {left + row * args.left.line_step, args.left.depth_step,
                                 args.left.offset};
      const Words sums = Scaled(AddProducts(Splat(0, vl), line, group, depth, vl), args.factor, vl);
      Put(output + row * columns + first, __riscv_vadd(sums, args.output_offset, vl), vl);
    }
  }
}

}  // namespace words

template <typename = void>
void VectorBatchMatMul(const VectorBatchMatMulArgs& args) {
  int8_t* output = args.output->mutable_data<int8_t>();
  for (int a = 0; a < args.batches[0]; ++a) {
    for (int b = 0; b < args.batches[1]; ++b) {
      for (int c = 0; c < args.batches[2]; ++c, output += args.rows * args.columns) {
        const auto matrix = [&](const VectorMatrices& side) {
          const void* all = side.tensor ? side.tensor->bytes : side.packed;
          return static_cast<const int8_t*>(all) + a * side.steps[0] + b * side.steps[1] +
                 c * side.steps[2];
        };
        words::MultiplyMatrices(args, matrix(args.left), matrix(args.right), output);
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_BATCH_MATMUL_H_
