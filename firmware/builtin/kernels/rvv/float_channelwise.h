// The float operators in which each channel of the output comes from its own one of the input:
// DEPTHWISE_CONV_2D, the pools and MEAN.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_CHANNELWISE_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_CHANNELWISE_H_

#include "builtin/kernels/rvv/float_patches.h"

namespace kbench {

enum class Fold { kWeightedSum, kAverage, kLargest };

template <Fold kFold>
[[gnu::always_inline]] inline Floats Folded(FloatLanes lanes, Floats sum, Floats term,
                                            Floats weights) {
  if (kFold == Fold::kLargest) return lanes.Pick(lanes.Below(sum, term), term, sum);
  return lanes.Add(sum, kFold == Fold::kAverage ? term : lanes.Mul(term, weights));
}

template <Fold kFold, int kPixels>
[[gnu::noinline]] void FoldPixels(const FloatTile& shared) {
  // Copied, so that a store to the output cannot alias them.
  const FloatTile tile = shared;
  const FloatPatch patch = *tile.patch;
  const FloatLoop& terms = patch.terms;
  const int channels = tile.walk->channels, step = tile.walk->channel_step;
  for (int channel = 0; channel < channels;) {
    const FloatLanes lanes(channels - channel);
    Floats a = lanes.All(kFold == Fold::kLargest ? -__FLT_MAX__ : 0), b = a, c = a, d = a;
    ForEachRun(patch, [&](int at, int weight) __attribute__((always_inline)) {
      at += channel * step, weight += channel;
      for (int left = terms.count; left > 0; --left, at += terms.input, weight += terms.weights) {
        const Floats row = kFold == Fold::kWeightedSum ? lanes.Load(tile.weights + weight) : a;
        const auto term = [&](int pixel) {
          if (pixel >= kPixels) return row;
          const float* from = tile.inputs[pixel] + at;
          return step == 1 ? lanes.Load(from) : lanes.Load(from, step);
        };
        a = Folded<kFold>(lanes, a, term(0), row), b = Folded<kFold>(lanes, b, term(1), row);
        c = Folded<kFold>(lanes, c, term(2), row), d = Folded<kFold>(lanes, d, term(3), row);
      }
    });
    if (kFold == Fold::kAverage) {
      const float count = patch.rows.count * patch.columns.count * terms.count;
      a = lanes.Div(a, count), b = lanes.Div(b, count);
      c = lanes.Div(c, count), d = lanes.Div(d, count);
    }
    FinishSums<kPixels>(tile, lanes, channel, a, b, c, d);
    channel += lanes.count;
  }
}

template <Fold kFold>
inline void FoldTile(const FloatTile& tile, int pixels) {
  if (pixels == kFloatPixels) return FoldPixels<kFold, kFloatPixels>(tile);
  for (int pixel = 0; pixel < pixels; ++pixel) FoldPixels<kFold, 1>(LonePixel(tile, pixel));
}

template <typename T>
void FloatDepthwise(const FloatWalkArgs& args) {
  WalkPatches<FoldTile<Fold::kWeightedSum>>(args);
}

template <typename T>
void FloatAverage(const FloatWalkArgs& args) {
  WalkPatches<FoldTile<Fold::kAverage>>(args);
}

template <typename T>
void FloatLargest(const FloatWalkArgs& args) {
  WalkPatches<FoldTile<Fold::kLargest>>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FLOAT_CHANNELWISE_H_
