// UNIDIRECTIONAL_SEQUENCE_LSTM and SVDF in floats, one row of the batch at a time.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_RECURRENT_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_RECURRENT_H_

#include "builtin/kernels/rvv/float_channelwise.h"
#include "builtin/kernels/rvv/float_elementwise.h"
#include "builtin/kernels/rvv/float_product.h"
#include "builtin/kernels/rvv/lstm_rows.h"
#include "builtin/kernels/rvv/runs.h"
#include "builtin/kernels/svdf.h"

namespace kbench {

// A walk with one patch of one pixel, and its weights.
struct FloatLayer {
  const void* packed;
  FloatWalk walk;
};

template <void (*kKernel)(const FloatTile&)>
inline void ApplyLayer(const FloatLayer& layer, const float* input, const float* biases,
                       float* output) {
  const auto* patch = static_cast<const FloatPatch*>(layer.walk.patches);
  kKernel({&layer.walk, patch, static_cast<const float*>(layer.packed), biases, {input}, {output}});
}

struct FloatLstmArgs {
  const Tensor* input;
  const Tensor* hidden;
  const Tensor* cell;
  const Tensor* output;
  int sequences, steps, rows, depth, units;  // as in LstmArgs
  // Each gives all four gates: those that admit, forget and emit, and then the candidate.
  FloatLayer of_input, of_hidden;
  const void* biases;
  bool has_tanh;
  float cell_limit;
  void* gates;  // 4 * units floats
};

inline void StepFloatLstm(const FloatLstmArgs& args, const float* input, float* hidden,
                          float* cell) {
  const int units = args.units;
  float* const admit = static_cast<float*>(args.gates);
  float *const forget = admit + units, *const emit = forget + units;
  float* const candidate = emit + units;
  constexpr auto kMultiply = MultiplyPixels<1, false>;
  ApplyLayer<kMultiply>(args.of_input, input, static_cast<const float*>(args.biases), admit);
  ApplyLayer<kMultiply>(args.of_hidden, hidden, admit, admit);
  LogisticOfEach(admit, 3 * units, admit);
  if (args.has_tanh) TanhOfEach(candidate, units, candidate);
  const auto update = [limit = args.cell_limit](FloatLanes lanes, Floats kept, Floats old,
                                                Floats admitted, Floats fresh) {
    const Floats sum = lanes.Add(lanes.Mul(kept, old), lanes.Mul(admitted, fresh));
    return lanes.Limited(sum, -limit, limit);
  };
  MapFloats(cell, units, update, forget, cell, admit, candidate);
  TanhOfEach(cell, units, candidate);
  const auto product = [](FloatLanes lanes, Floats a, Floats b) { return lanes.Mul(a, b); };
  MapFloatsInFours(hidden, units, product, emit, candidate);
}

template <typename T>
void FloatLstm(const FloatLstmArgs& args) {
  ForEachLstmRow<T, T>(args, [&args](const T* input, T* hidden, T* cell, T* output) {
    StepFloatLstm(args, input, hidden, cell);
    runs::Copy(hidden, output, args.units * sizeof(T));
  });
}

struct FloatSvdfArgs {
  SvdfArgs svdf;  // without its weights
  FloatLayer features, times;
};

template <typename T>
void FloatSvdf(const FloatSvdfArgs& args) {
  const SvdfArgs& svdf = args.svdf;
  const int batches = svdf.input->dims[0], depth = svdf.input->dims[1];
  const int filters = args.times.walk.channels, memory = args.times.walk.channel_step;
  const T* biases = svdf.bias ? svdf.bias->data<T>() : nullptr;
  T* const sums = static_cast<T*>(svdf.sums);
  T* history = svdf.history->mutable_data<T>();
  T* results = svdf.output->mutable_data<T>();
  for (int batch = 0; batch < batches; ++batch, history += filters * memory) {
    runs::Copy(history + 1, history, (filters * memory - 1) * sizeof(T));
    const T* values = svdf.input->data<T>() + batch * depth;
    ApplyLayer<MultiplyPixels<1, false>>(args.features, values, nullptr, sums);
    for (int filter = 0; filter < filters; ++filter) {
      history[filter * memory + memory - 1] = sums[filter];
    }
    ApplyLayer<FoldPixels<Fold::kWeightedSum, 1>>(args.times, history, nullptr, sums);
    const T* part = sums;
    for (int unit = 0; unit < svdf.output->dims[1]; ++unit) {
      T sum = biases ? biases[unit] : 0;
      for (int i = 0; i < svdf.rank; ++i) sum += *part++;
      *results++ = SvdfResult(sum, svdf);
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FLOAT_RECURRENT_H_
