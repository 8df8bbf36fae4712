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
  const Window window = args.window;
  const Tensor& input = *layer.input;
  const Tensor& filter = *layer.weights;
  const Tensor& output = *layer.output;
  const T* values = input.data<T>();
  const Weight* weights = filter.data<Weight>();
  const Bias* biases = layer.biases<Bias>();
  T* results = output.mutable_data<T>();
  Sum* sums = args.sums ? static_cast<Sum*>(args.sums) : output.mutable_data<Sum>();
  const int size = output.size();
  const int channels = output.dims[3];
  for (int i = 0; i < size; ++i) sums[i] = 0;

  for (int n = 0; n < input.dims[0]; ++n) {
    for (int y = 0; y < input.dims[1]; ++y) {
      for (int x = 0; x < input.dims[2]; ++x) {
        for (int d = 0; d < input.dims[3]; ++d) {
          for (int tap_y = 0; tap_y < filter.dims[1]; ++tap_y) {
            for (int tap_x = 0; tap_x < filter.dims[2]; ++tap_x) {
              const int row = window.y.origin(y) + tap_y;
              const int column = window.x.origin(x) + tap_x;
              for (int channel = 0; channel < channels; ++channel) {
                if (!Within(row, output.dims[1]) || !Within(column, output.dims[2])) continue;
                const T value = values[input.index(n, y, x, d)];
                const Weight weight = weights[filter.index(channel, tap_y, tap_x, d)];
                sums[output.index(n, row, column, channel)] +=
                    Centered(value, layer.input_offset) * weight;
              }
            }
          }
        }
      }
    }
  }

  for (int pixel = 0; pixel < size; pixel += channels) {
    for (int channel = 0; channel < channels; ++channel) {
      Sum sum = sums[pixel + channel];
      if (biases) sum += biases[channel];
      results[pixel + channel] = Activate<T>(sum, layer, channel);
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_TRANSPOSE_CONV_H_
