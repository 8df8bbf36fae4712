// TRANSPOSE_CONV.
#ifndef KBENCH_BUILTIN_KERNELS_TRANSPOSE_CONV_H_
#define KBENCH_BUILTIN_KERNELS_TRANSPOSE_CONV_H_

#include "builtin/kernels/weighted.h"
#include "builtin/kernels/window.h"

namespace kbench {

struct TransposeConvArgs {
  Layer layer;    // the weights are [output channels, height, width, input channels]
  Window window;  // slides over the output
  void* sums;     // a Sum for each output element; null for floats, which are summed in place
};

// Each input element adds its multiple of the filter to a patch of the output.
template <typename T, typename Weight, typename Sum, typename Bias>
void TransposeConv(const TransposeConvArgs& args) {
  const Layer& layer = args.layer;
  const Tensor& output = *layer.output;
  const Bias* biases = layer.biases<Bias>();
  T* results = output.mutable_data<T>();
  Sum* sums = args.sums ? static_cast<Sum*>(args.sums) : output.mutable_data<Sum>();
  const int size = output.size();
  for (int i = 0; i < size; ++i) sums[i] = 0;

  // A call of its own, so that the shapes come by reference as they do in TFLM.
  const auto scatter = [](const TransposeConvArgs& args, const Tensor& input, const Tensor& filter,
                          const Tensor& output, Sum* sums) __attribute__((noinline)) {
    const Window window = args.window;
    const Extents in(input), taps(filter), out(output);
    const T* values = input.data<T>();
    const Weight* weights = filter.data<Weight>();
    for (int n = 0; n < in.count; ++n) {
      for (int y = 0; y < in.height; ++y) {
        for (int x = 0; x < in.width; ++x) {
          for (int d = 0; d < in.depth; ++d) {
            for (int tap_y = 0; tap_y < taps.height; ++tap_y) {
              for (int tap_x = 0; tap_x < taps.width; ++tap_x) {
                // TFLM's build reads the shapes and works out the indices afresh for each tap.
                __atomic_signal_fence(__ATOMIC_SEQ_CST);
                const int row = window.y.origin(y) + tap_y;
                const int column = window.x.origin(x) + tap_x;
                for (int channel = 0; channel < out.depth; ++channel) {
                  if (!out.contains(row, column)) continue;
                  const T value = values[input.index(n, y, x, d)];
                  const Weight weight = weights[filter.index(channel, tap_y, tap_x, d)];
                  sums[output.index(n, row, column, channel)] +=
                      Centered(value, args.layer.input_offset) * weight;
                }
              }
            }
          }
        }
      }
    }
  };
  scatter(args, *layer.input, *layer.weights, output, sums);

  const Extents out(output);
  for (int n = 0; n < out.count; ++n) {
    for (int y = 0; y < out.height; ++y) {
      for (int x = 0; x < out.width; ++x) {
        for (int channel = 0; channel < out.depth; ++channel) {
          Sum sum = sums[output.index(n, y, x, channel)];
          if (biases) sum += biases[channel];
          const T result = ActivateBySign<T>(sum, layer, channel);
          results[output.index(n, y, x, channel)] = result;
        }
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_TRANSPOSE_CONV_H_
