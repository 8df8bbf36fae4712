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
  const Extents in(input), taps(filter), out(output);
  const T* values = input.data<T>();
  const Weight* weights = filter.data<Weight>();
  const Sum* biases = layer.biases<Sum>();
  T* results = output.mutable_data<T>();
  const int depth = taps.depth;
  const int channels_per_group = out.depth / (in.depth / depth);
  for (int n = 0; n < out.count; ++n) {
    for (int y = 0; y < out.height; ++y) {
      for (int x = 0; x < out.width; ++x) {
        for (int channel = 0; channel < out.depth; ++channel) {
          const int first = channel / channels_per_group * depth;
          Sum sum = 0;
          for (int tap_y = 0; tap_y < taps.height; ++tap_y) {
            for (int tap_x = 0; tap_x < taps.width; ++tap_x) {
              const int row = window.y.origin(y) + tap_y * window.y.dilation;
              const int column = window.x.origin(x) + tap_x * window.x.dilation;
              if (!in.contains(row, column)) continue;
              for (int d = 0; d < depth; ++d) {
                const T value = values[in.index(n, row, column, first + d)];
                const Weight weight = weights[taps.index(channel, tap_y, tap_x, d)];
                sum += Centered(value, layer.input_offset) * weight;
              }
            }
          }
          if (biases) sum += biases[channel];
          results[output.index(n, y, x, channel)] = ActivateBySign<T>(sum, layer, channel);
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
  const Extents in(input), taps(filter), out(output);
  const T* values = input.data<T>();
  const Weight* weights = filter.data<Weight>();
  const Sum* biases = layer.biases<Sum>();
  T* results = output.mutable_data<T>();
  const int copies = out.depth / in.depth;
  for (int n = 0; n < out.count; ++n) {
    for (int y = 0; y < out.height; ++y) {
      for (int x = 0; x < out.width; ++x) {
        for (int source = 0; source < in.depth; ++source) {
          for (int copy = 0; copy < copies; ++copy) {
            const int channel = source * copies + copy;
            Sum sum = 0;
            for (int tap_y = 0; tap_y < taps.height; ++tap_y) {
              for (int tap_x = 0; tap_x < taps.width; ++tap_x) {
                const int row = window.y.origin(y) + tap_y * window.y.dilation;
                const int column = window.x.origin(x) + tap_x * window.x.dilation;
                if (!in.contains(row, column)) continue;
                const T value = values[in.index(n, row, column, source)];
                const Weight weight = weights[taps.index(0, tap_y, tap_x, channel)];
                sum += Centered(value, layer.input_offset) * weight;
              }
            }
            if (biases) sum += biases[channel];
            results[output.index(n, y, x, channel)] = ActivateBySign<T>(sum, layer, channel);
          }
        }
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_CONV_H_
