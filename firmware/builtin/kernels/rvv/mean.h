// MEAN and SUM over neighbouring axes.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_MEAN_H_
#define KBENCH_BUILTIN_KERNELS_RVV_MEAN_H_

#include "builtin/kernels/rvv/words.h"

namespace kbench {

struct VectorMeanArgs {
  const Tensor* input;  // [outer, terms, inner]
  const Tensor* output;
  int outer, terms, inner;
  int32_t sum_offset, output_offset;  // from here on, as in MeanArgs
  Factor factor;
  Bounds bounds;
};

template <typename T>
void VectorMean(const VectorMeanArgs& shared) {
  using namespace words;
  constexpr int kLongRow = 16;  // shorter ones are summed side by side
  constexpr int kRowsAtOnce = 32;
  const VectorMeanArgs args = shared;
  const int terms = args.terms, inner = args.inner;
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  const auto finish = [&](Words sums, T* to, size_t vl) {
    const Words results = __riscv_vadd(Scaled(sums, args.factor, vl), args.output_offset, vl);
    Put(to, results, vl, args.bounds.min, args.bounds.max);
  };
  const auto sum = [&](auto load, const T* term, T* to, size_t vl) {
    Words sums = Splat(args.sum_offset, vl);
    for (int left = terms; left > 0; --left, term += inner) {
      sums = PlusNarrow(sums, AsHalves(load(term), vl), vl);
    }
    finish(sums, to, vl);
  };
  if (inner > 1) {
    for (int left = args.outer; left > 0; --left, input += terms * inner, output += inner) {
      EachGroup(inner, [&](int first, size_t vl) {
        sum([&](const T* term) { return Load(term, vl); }, input + first, output + first, vl);
      });
    }
  } else if (terms < kLongRow) {
    EachGroup(args.outer, [&](int first, size_t vl) {
      sum([&](const T* term) { return LoadEvery(term, terms, vl); }, input + first * terms,
          output + first, vl);
    });
  } else {
    int32_t sums[kRowsAtOnce];
    for (int left = args.outer, rows; left > 0; left -= rows, output += rows) {
      rows = left < kRowsAtOnce ? left : kRowsAtOnce;
      for (int row = 0; row < rows; ++row, input += terms) {
        vint32m1_t total = __riscv_vmv_s_x_i32m1(args.sum_offset, 1);
        EachGroup(terms, [&](int first, size_t vl) {
          total = __riscv_vwredsum(AsHalves(Load(input + first, vl), vl), total, vl);
        });
        __riscv_vse32(sums + row, total, 1);
      }
      finish(Load(sums, rows), output, rows);
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_MEAN_H_
