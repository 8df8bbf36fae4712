// SVDF in integers.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_SVDF_H_
#define KBENCH_BUILTIN_KERNELS_RVV_SVDF_H_

#include "builtin/kernels/rvv/runs.h"
#include "builtin/kernels/rvv/vector_matrix.h"

namespace kbench {

// What is not explained here is as in SvdfArgs.
struct VectorSvdfArgs {
  const Tensor* input;
  const void* feature_weights;  // [depth, filters]
  const Tensor* time_weights;
  const Tensor* bias;
  const Tensor* history;
  const Tensor* output;
  int rank;
  int32_t input_offset, history_zero_point, output_offset;
  Factor to_history, to_output;
  void* sums;
};

template <typename History>
void VectorSvdf(const VectorSvdfArgs& shared) {
  using namespace words;
  const VectorSvdfArgs args = shared;
  const int batches = args.input->dims[0], depth = args.input->dims[1];
  const int filters = args.time_weights->dims[0], memory = args.time_weights->dims[1];
  const int units = args.output->dims[1], span = args.rank * memory;
  const int16_t zero = args.history_zero_point;
  const int8_t* const features = static_cast<const int8_t*>(args.feature_weights);
  int32_t* const sums = static_cast<int32_t*>(args.sums);
  History* history = args.history->mutable_data<History>();

  // One move ages every filter. What spills from each into the one before is overwritten next.
  runs::Copy(history + 1, history, (batches * filters * memory - 1) * sizeof(History));
  for (int batch = 0; batch < batches; ++batch) {
    const Line<int8_t> input = {args.input->data<int8_t>() + batch * depth, 1, args.input_offset};
    EachGroup(filters, [&](int first, size_t vl) {
      const Words found =
          AddProducts(Splat(0, vl), input, {features + first, filters, 0}, depth, vl);
      const Halves halves = Saturated(Scaled(found, args.to_history, vl), vl);
      History* const newest = history + first * memory + memory - 1;
      if constexpr (sizeof(History) == 1) {
        // The zero point is added after saturation, so it can wrap, as in TFLM.
        const vint8m2_t bytes = __riscv_vnclip(halves, 0, kHalfUp, vl);
        __riscv_vsse8(newest, memory, __riscv_vadd(bytes, zero, vl), vl);
      } else {
        __riscv_vsse16(newest, 2 * memory, __riscv_vadd(halves, zero, vl), vl);
      }
    });

    const History* weights = args.time_weights->data<History>();
    const vint32m1_t nothing = __riscv_vmv_s_x_i32m1(0, 1);
    for (int unit = 0; unit < units; ++unit, history += span, weights += span) {
      vint32m1_t total = nothing;
      EachGroup(span, [&](int first, size_t vl) {
        const Halves times = AsHalves(Load(weights + first, vl), vl);
        Words products = __riscv_vwmul(AsHalves(Load(history + first, vl), vl), times, vl);
        if (zero) products = __riscv_vsub(products, __riscv_vwmul(times, zero, vl), vl);
        total = __riscv_vredsum(products, total, vl);
      });
      __riscv_vse32(sums + unit, total, 1);
    }

    int8_t* const output = args.output->mutable_data<int8_t>() + batch * units;
    EachGroup(units, [&](int first, size_t vl) {
      Words totals = Load(sums + first, vl);
      if (args.bias)
        totals = __riscv_vadd(totals, Load(args.bias->data<int32_t>() + first, vl), vl);
      totals = __riscv_vadd(Scaled(totals, args.to_output, vl), args.output_offset, vl);
      Put(output + first, totals, vl);
    });
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_SVDF_H_
