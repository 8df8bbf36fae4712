// SVDF. The features come from the convolution engine, and the sums over time from the SIMD unit.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_SVDF_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_SVDF_H_

#include "builtin/kernels/kelvin/conv.h"
#include "builtin/kernels/kelvin/moves.h"
#include "builtin/kernels/kelvin/requantize.h"

namespace kbench {

struct KelvinSvdfArgs {
  const Tensor* input;
  const Tensor* time_weights;
  const Tensor* history;
  const Tensor* output;
  kelvin::Engine features;  // for one batch
  int32_t history_zero_point;
  const int32_t* biases;  // less what the history's zero point adds
  kelvin::blocks::Finish finish;
  void* work;  // an int16 for each filter, and later an int32 for each unit
};

namespace kelvin::svdf {

constexpr int kUnits = 8;   // at a time: one register of sums
constexpr int kParts = 16;  // where each has a register of partial sums

// A unit's filters lie together, in a run of `bytes`.
template <typename History, int kUnit = 0>
[[gnu::always_inline]] inline void MultiplyRuns(const uint8_t*& past, const uint8_t*& weights,
                                                int bytes, int units) {
  constexpr int kOwn = kUnit % 2 * 8;  // so that the next unit's loads need not wait
  SIMD("vdup.w.x v%0, zero", : : "n"(kParts + kUnit));
  for (int left = bytes; left > 0; left -= kRegisterBytes) {
    SIMD("vld.b.lp.xx v%1, %0, %2", : "+r"(past) : "n"(kOwn), "r"(left));
    SIMD("vld.b.lp.xx v%1, %0, %2", : "+r"(weights) : "n"(kOwn + 1), "r"(left));
    if constexpr (sizeof(History) == 1) {
      SIMD("vmulw.h.vv v%0, v%1, v%2", : : "n"(kOwn + 4), "n"(kOwn), "n"(kOwn + 1));
      SIMD("vpadd.w.v v%0, v%1", : : "n"(kOwn + 2), "n"(kOwn + 4));
      SIMD("vpadd.w.v v%0, v%1", : : "n"(kOwn + 3), "n"(kOwn + 5));
    } else {
      SIMD("vmulw.w.vv v%0, v%1, v%2", : : "n"(kOwn + 2), "n"(kOwn), "n"(kOwn + 1));
    }
    SIMD("vadd3.w.vv v%0, v%1, v%2", : : "n"(kParts + kUnit), "n"(kOwn + 2), "n"(kOwn + 3));
  }
  if constexpr (kUnit + 1 < kUnits) {
    if (units > 1) MultiplyRuns<History, kUnit + 1>(past, weights, bytes, units - 1);
  }
}

// Adds neighbouring lanes of the registers from kFrom on, into half as many.
template <int kTo, int kFrom, int kPairs>
[[gnu::always_inline]] inline void AddNeighbours() {
  SIMD("vevnodd.w.vv v%0, v%1, v%2", : : "n"(kFrom + 32), "n"(kFrom), "n"(kFrom + 1));
  SIMD("vadd.w.vv v%0, v%1, v%2", : : "n"(kTo), "n"(kFrom + 32), "n"(kFrom + 33));
  if constexpr (kPairs > 1) AddNeighbours<kTo + 1, kFrom + 2, kPairs - 1>();
}

template <typename History>
inline void SumOverTime(const uint8_t* past, const uint8_t* weights, int bytes,
                        const int32_t* biases, int32_t* sums, int units) {
  for (; units > 0; units -= kUnits) {
    MultiplyRuns<History>(past, weights, bytes, units);
    SIMD("vld.w.lp.xx v31, %0, %1", : "+r"(biases) : "r"(units));
    AddNeighbours<24, kParts, 4>();
    AddNeighbours<28, 24, 2>();
    AddNeighbours<30, 28, 1>();
    SIMD("vadd.w.vv v32, v30, v31");
    SIMD("vst.w.lp.xx v32, %0, %1", : "+r"(sums) : "r"(units));
  }
}

}  // namespace kelvin::svdf

template <typename History>
void KelvinSvdf(const KelvinSvdfArgs& args) {
  using namespace kelvin;
  const int batches = args.input->dims[0], depth = args.input->dims[1];
  const int filters = args.time_weights->dims[0], memory = args.time_weights->dims[1];
  const int units = args.output->dims[1], bytes = filters * memory * sizeof(History);
  const int32_t zero_point = args.history_zero_point;
  int16_t* const features = static_cast<int16_t*>(args.work);
  int32_t* const sums = static_cast<int32_t*>(args.work);
  for (int batch = 0; batch < batches; ++batch) {
    uint8_t* const history = args.history->mutable_data<uint8_t>() + batch * bytes;
    // One move ages every filter. What spills from each into the one before is overwritten next.
    moves::CopyRun(history + sizeof(History), history, bytes - sizeof(History));
    RunEngine(args.features, args.input->data<int8_t>() + batch * depth, features);
    History* const newest = reinterpret_cast<History*>(history) + memory - 1;
    for (int i = 0; i < filters; ++i) newest[i * memory] = features[i] + zero_point;
    OrderMemory();
    svdf::SumOverTime<History>(history, args.time_weights->data<uint8_t>(), bytes / units,
                               args.biases, sums, units);
    blocks::Requantize(sums, args.output->mutable_data<int8_t>() + batch * units, units, 0,
                       args.finish);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_SVDF_H_
