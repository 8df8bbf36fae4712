// MEAN. Neighbouring axes of one kind are merged, and the innermost of all lies in the lanes.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_MEAN_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_MEAN_H_

#include "builtin/kernels/kelvin/lane_sums.h"
#include "builtin/kernels/kelvin/rescale.h"
#include "builtin/tensor.h"

namespace kbench {

struct KelvinMeanArgs {
  struct Axis {
    int32_t count, step;  // the step is in bytes
  };

  const Tensor* input;
  const Tensor* output;
  Axis kept[3], summed[3];  // outermost first, without the innermost axis
  int32_t inner_bytes;
  bool is_inner_summed;
  const void* table;
  kelvin::Rescaling rescaling;
};

namespace kelvin {

// Calls visit(start) for each place along two axes.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachPlace(const KelvinMeanArgs::Axis* axes,
                                                const uint8_t* start, Visit visit) {
  const KelvinMeanArgs::Axis outer = axes[0], inner = axes[1];
  for (int i = 0; i < outer.count; ++i) {
    for (int j = 0; j < inner.count; ++j) visit(start + i * outer.step + j * inner.step);
  }
}

// Puts the total of all the lanes' sums in the first of them.
template <typename T>
inline void AddAcrossLanes() {
  if constexpr (sizeof(T) == 1) SIMD("vadd3.w.vv v17, v18, v19");
  SIMD("vadd.w.vv v0, v16, v17");
  SIMD("vsliden.w.4.vv v1, v0, v0; vadd.w.vv v2, v0, v1");
  SIMD("vsliden.w.2.vv v3, v2, v2; vadd.w.vv v4, v2, v3");
  SIMD("vsliden.w.1.vv v5, v4, v4; vadd.w.vv v16, v4, v5");
}

// Rescales the sums in v16 to v19, and stores the first of them.
template <typename T>
inline void StoreMeans(const Rescaling& how, const int8_t* table_rest, uint8_t*& target,
                       int bytes) {
  if constexpr (sizeof(T) == 1) {
    SIMD("vmv.v.m v48, v16");
  } else {  // they are whole, so the high bytes have nothing to add
    SIMD("vmv.v.m v48, v28; vmv.v.m v52, v16");
  }
  if (how.method == kShort) {
    RescaleSums<T, true>(how, table_rest);
  } else {
    RescaleSums<T, false>(how, table_rest);
  }
  SIMD("vst.b.lp.xx v60, %0, %1", : "+r"(target) : "r"(bytes));
}

}  // namespace kelvin

template <typename T>
void KelvinMean(const KelvinMeanArgs& args) {
  using namespace kelvin;
  using Sums = LaneSums<T>;
  const KelvinMeanArgs::Axis kept = args.kept[2], summed = args.summed[2];
  const int inner = args.inner_bytes;
  const Rescaling rescaling = args.rescaling;
  uint8_t* target = args.output->mutable_data<uint8_t>();
  OrderMemory();
  const int8_t* const table_rest = LoadRescaleTable(static_cast<const int8_t*>(args.table));
  Sums::SetUp();
  ForEachPlace(args.kept, args.input->data<uint8_t>(), [&](const uint8_t* corner) {
    for (int i = 0; i < kept.count; ++i, corner += kept.step) {
      for (int first = 0; first < inner; first += kRegisterBytes) {
        if (first == 0 || !args.is_inner_summed) Sums::Begin();
        ForEachPlace(args.summed, corner + first, [&](const uint8_t* start) {
          Sums::Add(start, summed.step, summed.count, inner - first);
        });
        if (args.is_inner_summed) continue;
        Sums::End();
        StoreMeans<T>(rescaling, table_rest, target, inner - first);
      }
      if (args.is_inner_summed) {
        Sums::End();
        AddAcrossLanes<T>();
        StoreMeans<T>(rescaling, table_rest, target, sizeof(T));
      }
    }
  });
  OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_MEAN_H_
