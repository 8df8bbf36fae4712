// The float operators in which each channel of the output comes from its own one of the input:
// DEPTHWISE_CONV_2D, the pools and MEAN.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_CHANNELWISE_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_CHANNELWISE_H_

#include "builtin/kernels/rvv/float_patches.h"

namespace kbench {

enum class Fold { kWeightedSum, kAverage, kLargest };

template <Fold kFold>
constexpr float kFoldStart = kFold == Fold::kLargest ? -__FLT_MAX__ : 0;

inline float TermCount(const FloatPatch& patch) {
  return patch.rows.count * patch.columns.count * patch.terms.count;
}

#if KBENCH_FLOAT_VECTORS

template <Fold kFold>
[[gnu::always_inline]] inline Floats Folded(FloatLanes lanes, Floats sum, Floats term,
                                            Floats weights) {
  if (kFold == Fold::kLargest) return lanes.Pick(lanes.Below(sum, term), term, sum);
  return lanes.Add(sum, kFold == Fold::kAverage ? term : lanes.Mul(term, weights));
}

template <Fold kFold, int kPixels>
[[gnu::noinline]] void FoldPixels(const FloatTile& tile) {
  const FloatLoop terms = tile.patch->terms;
  const int channels = tile.walk->channels, step = kPixels > 1 ? 1 : tile.walk->channel_step;
  for (int channel = 0; channel < channels;) {
    const FloatLanes lanes(channels - channel);
    Floats a = lanes.All(kFoldStart<kFold>), b = a, c = a, d = a;
    ForEachRun(*tile.patch, [&](int at, int weight) __attribute__((always_inline)) {
      at += channel * step, weight += channel;
      for (int left = terms.count; left > 0; --left, at += terms.input, weight += terms.weights) {
        const Floats row = kFold == Fold::kWeightedSum ? lanes.Load(tile.weights + weight) : a;
        const auto term = [&](int pixel) __attribute__((always_inline)) {
          if (pixel >= kPixels) return row;
          const float* from = tile.inputs[pixel] + at;
          return step == 1 ? lanes.Load(from) : lanes.Load(from, step);
        };
        const Floats p = term(0), q = term(1);
        a = Folded<kFold>(lanes, a, p, row), b = Folded<kFold>(lanes, b, q, row);
        const Floats r = term(2), s = term(3);
        c = Folded<kFold>(lanes, c, r, row), d = Folded<kFold>(lanes, d, s, row);
      }
    });
    if (kFold == Fold::kAverage) {
      const float count = TermCount(*tile.patch);
      a = lanes.Div(a, count), b = lanes.Div(b, count);
      c = lanes.Div(c, count), d = lanes.Div(d, count);
    }
    FinishBlock<kPixels, 1>(tile, lanes, channel, a, b, c, d);
    channel += lanes.count;
  }
}

#else

// With more than one channel, they must be neighbours in the input.
template <Fold kFold, int kPixels, int kChannels>
[[gnu::always_inline]] inline void FoldBlock(const FloatTile& tile, int channel) {
  constexpr int kSums = kPixels * kChannels;
  const FloatLoop terms = tile.patch->terms;
  float sums[kSums];
#pragma GCC unroll 16
  for (float& sum : sums) sum = kFoldStart<kFold>;
  ForEachRun(*tile.patch, [&](int at, int weight) __attribute__((always_inline)) {
    at += channel * tile.walk->channel_step, weight += channel;
    for (int left = terms.count; left > 0; --left, at += terms.input, weight += terms.weights) {
      constexpr int kAhead = kFold == Fold::kWeightedSum ? 2 : 4;  // terms from a load to its use
      float values[kSums], row[kChannels];
#pragma GCC unroll 32
      for (int next = 0; next < kSums + kAhead; ++next) {
        if (const int c = next / kPixels; c < kChannels) {
          if (kFold == Fold::kWeightedSum && next % kPixels == 0) {
            row[c] = LoadInOrder(tile.weights + weight + c);
          }
          values[next] = LoadInOrder(tile.inputs[next % kPixels] + at + c);
        }
        const int i = next - kAhead;
        if (i < 0) continue;
        if constexpr (kFold == Fold::kWeightedSum) {
          AddInOrder(sums[i], MultiplyInOrder(values[i], row[i / kPixels]));
        } else if constexpr (kFold == Fold::kAverage) {
          AddInOrder(sums[i], values[i]);
        } else if (sums[i] < values[i]) {
          sums[i] = values[i];
        }
      }
    }
  });
  if (kFold == Fold::kAverage) {
    const float count = TermCount(*tile.patch);
#pragma GCC unroll 16
    for (float& sum : sums) sum /= count;
  }
  FinishBlock<kPixels, kChannels, kFold != Fold::kWeightedSum>(tile, channel, sums);
}

template <Fold kFold, int kPixels>
[[gnu::noinline]] void FoldPixels(const FloatTile& tile) {
  constexpr int kChannels = kPixels == kFloatPixels ? 4 : 8;
  const FloatTile own = tile;  // which no store to the output can alias
  const int channels = tile.walk->channels;
  int channel = 0;
  if (tile.walk->channel_step == 1) {
    for (; channel + kChannels <= channels; channel += kChannels) {
      FoldBlock<kFold, kPixels, kChannels>(own, channel);
    }
  }
  for (; channel < channels; ++channel) FoldBlock<kFold, kPixels, 1>(own, channel);
}

#endif

template <Fold kFold>
inline void FoldTile(FloatTile& tile, int pixels) {
  const bool is_dense = tile.walk->channel_step == 1;
  if (is_dense && pixels == kFloatPixels) return FoldPixels<kFold, kFloatPixels>(tile);
  for (int pixel = 0; pixel < pixels; ++pixel) FoldPixels<kFold, 1>(StartingWith(pixel, tile));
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
