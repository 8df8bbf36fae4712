// CONV_2D and DEPTHWISE_CONV_2D.
#ifndef KBENCH_BUILTIN_KERNELS_CONV_H_
#define KBENCH_BUILTIN_KERNELS_CONV_H_

#include "builtin/kernels/weighted.h"
#include "builtin/kernels/window.h"

namespace kbench {

struct ConvArgs {
  Layer layer;
  Window window;
};

// The weights are [output channels, height, width, input channels of one group].
template <typename T, typename Weight, typename Sum>
void Conv(const ConvArgs& args) {
  const Layer& layer = args.layer;
  const Window window = args.window;
  const Tensor& input = *layer.input;
  const Tensor& filter = *layer.weights;
  const Tensor& output = *layer.output;
  const T* values = input.data<T>();
  const Weight* weights = filter.data<Weight>();
  const Sum* biases = layer.biases<Sum>();
  T* results = output.mutable_data<T>();
  const int depth = filter.dims[3];
  const int channels_per_group = output.dims[3] / (input.dims[3] / depth);
  for (int n = 0; n < output.dims[0]; ++n) {
    for (int y = 0; y < output.dims[1]; ++y) {
      for (int x = 0; x < output.dims[2]; ++x) {
        for (int channel = 0; channel < output.dims[3]; ++channel) {
          const int first = channel / channels_per_group * depth;
          Sum sum = 0;
          for (int tap_y = 0; tap_y < filter.dims[1]; ++tap_y) {
            for (int tap_x = 0; tap_x < filter.dims[2]; ++tap_x) {
              const int row = window.y.origin(y) + tap_y * window.y.dilation;
              const int column = window.x.origin(x) + tap_x * window.x.dilation;
              if (!Within(row, input.dims[1]) || !Within(column, input.dims[2])) continue;
              for (int d = 0; d < depth; ++d) {
                const T value = values[input.index(n, row, column, first + d)];
                const Weight weight = weights[filter.index(channel, tap_y, tap_x, d)];
                sum += Centered(value, layer.input_offset) * weight;
              }
            }
          }
          if (biases) sum += biases[channel];
          results[output.index(n, y, x, channel)] = Activate<T>(sum, layer, channel);
        }
      }
    }
  }
}

// The weights are [1, height, width, output channels].
template <typename T, typename Weight, typename Sum>
void DepthwiseConv(const ConvArgs& args) {
  const Layer& layer = args.layer;
  const Window window = args.window;
  const Tensor& input = *layer.input;
  const Tensor& filter = *layer.weights;
  const Tensor& output = *layer.output;
  const T* values = input.data<T>();
  const Weight* weights = filter.data<Weight>();
  const Sum* biases = layer.biases<Sum>();
  T* results = output.mutable_data<T>();
  const int copies = output.dims[3] / input.dims[3];
  for (int n = 0; n < output.dims[0]; ++n) {
    for (int y = 0; y < output.dims[1]; ++y) {
      for (int x = 0; x < output.dims[2]; ++x) {
        for (int source = 0; source < input.dims[3]; ++source) {
          for (int copy = 0; copy < copies; ++copy) {
            const int channel = source * copies + copy;
            Sum sum = 0;
            for (int tap_y = 0; tap_y < filter.dims[1]; ++tap_y) {
              for (int tap_x = 0; tap_x < filter.dims[2]; ++tap_x) {
                const int row = window.y.origin(y) + tap_y * window.y.dilation;
                const int column = window.x.origin(x) + tap_x * window.x.dilation;
                if (!Within(row, input.dims[1]) || !Within(column, input.dims[2])) continue;
                const T value = values[input.index(n, row, column, source)];
                const Weight weight = weights[filter.index(0, tap_y, tap_x, channel)];
                sum += Centered(value, layer.input_offset) * weight;
              }
            }
            if (biases) sum += biases[channel];
            results[output.index(n, y, x, channel)] = Activate<T>(sum, layer, channel);
          }
        }
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_CONV_H_
