// BATCH_MATMUL in int8, for a right side that cannot be repacked. On the depthwise engine, three
// rows of up to 32 of its columns are the data, and three elements of the left side the weights.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_BATCH_MATMUL_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_BATCH_MATMUL_H_

#include "builtin/kernels/kelvin/rescale.h"
#include "builtin/kernels/kelvin/transpose.h"

namespace kbench {

struct KelvinMatMulArgs {
  const Tensor* left;
  const Tensor* right;
  const Tensor* output;
  const int32_t* starts;  // for each product, where its left and its right matrix start
  int products, rows, columns, depth;
  int left_row_step, left_step;
  int32_t left_zero_point;
  int panel_columns;  // at a time
  void* panel;        // where they are turned to; null if the right side's rows have the columns
  uint32_t command;   // adwconv's
  const void* table;  // for rescale.h
  kelvin::Rescaling rescaling;
};

namespace kelvin::matmul {

struct Line {
  const int8_t* left;
  const uint8_t* right;
  int left_step, right_step, bytes;
  int32_t left_zero_point;
  uint32_t command;
};

// Terms beyond kTerms get a weight that stands for zero.
template <int kFirst, int kTerms>
[[gnu::always_inline]] inline void AddTerms(Line& line) {
  const auto weight = [&line](int term) {
    return term < kTerms ? line.left[term * line.left_step] : line.left_zero_point;
  };
  const int32_t a = weight(0), b = weight(1), c = weight(2);
  transpose::LoadRows<kFirst, kFirst + kTerms>(line.right, line.right_step, kTerms, line.bytes);
  SIMD("vdup.b.x v%0, %1", : : "n"(kFirst + 3), "r"(a));
  SIMD("vdup.b.x v%0, %1", : : "n"(kFirst + 4), "r"(b));
  SIMD("vdup.b.x v%0, %1", : : "n"(kFirst + 5), "r"(c));
  SIMD("adwconv.vxv v48, v%0, %1, v%2", : : "n"(kFirst), "r"(line.command), "n"(kFirst + 3));
  line.left += kTerms * line.left_step, line.right += kTerms * line.right_step;
}

// Leaves the sums in v48 to v51. v28 to v31 hold zeros.
[[gnu::always_inline]] inline void Sum(Line line, int depth) {
  SIMD("adwinit.v v28, v28");
  for (; depth >= 6; depth -= 6) {
    AddTerms<0, 3>(line);
    AddTerms<8, 3>(line);
  }
  if (depth >= 3) AddTerms<0, 3>(line);
  if (depth % 3 == 2) AddTerms<8, 2>(line);
  if (depth % 3 == 1) AddTerms<8, 1>(line);
  SIMD("vdwconv.vxv v48, v28, zero, v28");
}

[[gnu::noinline]] inline void MultiplyPanel(const KelvinMatMulArgs& args, Line line,
                                            int8_t* output) {
  const Rescaling how = args.rescaling;
  const int depth = args.depth, row_step = args.left_row_step, columns = args.columns;
  const int8_t* const rest = LoadRescaleTable(static_cast<const int8_t*>(args.table));
  SIMD("vdup.w.x.m v28, zero");
  for (int rows = args.rows; rows > 0; --rows, line.left += row_step, output += columns) {
    Sum(line, depth);
    if (how.method == kShort) {
      RescaleSums<int8_t, true>(how, rest);
    } else {
      RescaleSums<int8_t, false>(how, rest);
    }
    SIMD("vst.b.l.xx v60, %0, %1", : : "r"(output), "r"(line.bytes));
  }
}

}  // namespace kelvin::matmul

template <typename T>
void KelvinMatMul(const KelvinMatMulArgs& args) {
  const int columns = args.columns, depth = args.depth, most = args.panel_columns;
  uint8_t* const panel = static_cast<uint8_t*>(args.panel);
  T* output = args.output->mutable_data<T>();
  for (int n = 0; n < args.products; ++n, output += args.rows * columns) {
    const T* const left = args.left->data<T>() + args.starts[2 * n];
    const uint8_t* const right = args.right->data<uint8_t>() + args.starts[2 * n + 1];
    for (int first = 0; first < columns; first += most) {
      const int count = columns - first < most ? columns - first : most;
      if (panel) kelvin::TurnMatrix<T>({count, depth, depth, most}, right + first * depth, panel);
      kelvin::matmul::MultiplyPanel(
          args,
          {left, panel ? panel : right + first, args.left_step, panel ? most : columns, count,
           args.left_zero_point, args.command},
          output + first);
    }
  }
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_BATCH_MATMUL_H_
