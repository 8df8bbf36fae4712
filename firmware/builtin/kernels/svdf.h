// SVDF: filters over the input's features, then over each filter's own history.
#ifndef KBENCH_BUILTIN_KERNELS_SVDF_H_
#define KBENCH_BUILTIN_KERNELS_SVDF_H_

#include "builtin/kernels/fully_connected.h"
#include "builtin/kernels/sigmoid.h"

namespace kbench {

struct SvdfArgs {
  const Tensor* input;            // [batches, depth]
  const Tensor* feature_weights;  // [filters, depth]
  const Tensor* time_weights;     // [filters, memory]
  const Tensor* bias;             // may be null
  const Tensor* history;          // a variable: [batches, filters, memory], the newest last
  const Tensor* output;           // [batches, units]
  int rank;                       // so many neighbouring filters add up to a unit
  int32_t input_offset;
  int32_t history_zero_point;
  int32_t output_offset;
  Factor to_history, to_output;
  int activation;  // by the schema's code; only floats have one
  Bounds bounds;
  void* sums;  // a Sum for each filter of each batch
};

template <typename Out, typename Sum>
inline Out Remembered(Sum sum, const SvdfArgs& args) {
  // The zero point is added after saturation, so it can wrap, as in TFLM.
  return Saturate<Out>(RescaleBySign(sum, args.to_history)) + args.history_zero_point;
}

template <>
inline float Remembered(float sum, const SvdfArgs&) {
  return sum;
}

inline int8_t SvdfResult(int32_t sum, const SvdfArgs& args) {
  return Saturate<int8_t>(RescaleBySign(sum, args.to_output) + args.output_offset);
}

inline float SvdfResult(float sum, const SvdfArgs& args) {
  constexpr int kNone = 0, kTanh = 4, kSignBit = 5;
  if (args.activation == kNone) return sum;
  if (args.activation == kSignBit) return __builtin_signbit(sum) != 0;
  return args.activation == kTanh ? HyperbolicTangent(sum) : Bounded(sum, args.bounds);
}

template <typename T, typename History, typename Sum>
void Svdf(const SvdfArgs& args) {
  const int batches = args.input->dims[0], depth = args.input->dims[1];
  const int filters = args.time_weights->dims[0], memory = args.time_weights->dims[1];
  const int units = args.output->dims[1];
  History* const history = args.history->mutable_data<History>();
  Sum* const sums = static_cast<Sum*>(args.sums);

  // One move ages every filter. What spills from each into the one before is overwritten next.
  __builtin_memmove(history, history + 1, (batches * filters * memory - 1) * sizeof(History));
  for (int batch = 0; batch < batches; ++batch) {
    const T* values = args.input->data<T>() + batch * depth;
    const T* weights = args.feature_weights->data<T>();
    History* newest = history + batch * filters * memory + memory - 1;
    for (int filter = 0; filter < filters; ++filter, weights += depth) {
      Sum sum = 0;
      for (int d = 0; d < depth; ++d) sum += Shifted(values[d], args.input_offset) * weights[d];
      newest[filter * memory] = Remembered<History>(sum, args);
    }
  }

  const History* past = history;
  for (int batch = 0; batch < batches; ++batch) {
    const History* weights = args.time_weights->data<History>();
    for (int filter = 0; filter < filters; ++filter) {
      Sum& sum = sums[batch * filters + filter] = 0;
      for (int age = 0; age < memory; ++age) {
        sum += Shifted(*past++, -args.history_zero_point) * *weights++;
      }
    }
  }

  const Sum* biases = args.bias ? args.bias->data<Sum>() : nullptr;
  const Sum* part = sums;
  T* results = args.output->mutable_data<T>();
  for (int batch = 0; batch < batches; ++batch) {
    for (int unit = 0; unit < units; ++unit) {
      Sum sum = biases ? biases[unit] : 0;
      for (int i = 0; i < args.rank; ++i) sum += *part++;
      *results++ = SvdfResult(sum, args);
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SVDF_H_
