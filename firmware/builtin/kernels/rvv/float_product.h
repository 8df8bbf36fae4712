// The float convolutions, FULLY_CONNECTED and BATCH_MATMUL: each term is one input times a row of
// weights, with one for each channel. A channel's sum has a register or a lane to itself, so its
// terms are added in TFLM's order, and no product is fused with its addition.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PRODUCT_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PRODUCT_H_

#include "builtin/kernels/rvv/float_patches.h"

namespace kbench {

#if KBENCH_FLOAT_VECTORS

template <int kPixels, bool kStrided>
[[gnu::noinline]] void MultiplyPixels(const FloatTile& tile) {
  const int channels = tile.walk->channels, step = kStrided ? tile.walk->channel_step : 1;
  const FloatLoop terms = tile.patch->terms;
  for (int channel = 0; channel < channels;) {
    const FloatLanes lanes(channels - channel);
    Floats a = lanes.All(0), b = a, c = a, d = a;
    ForEachRun(*tile.patch, [&](int at, int first_weight) __attribute__((always_inline)) {
      const float* weights = tile.weights + first_weight + channel * step;
      for (int left = terms.count; left > 0; --left, at += terms.input, weights += terms.weights) {
        const Floats row = kStrided ? lanes.Load(weights, step) : lanes.Load(weights);
        const auto product = [&](int pixel) {
          return pixel < kPixels ? lanes.Mul(row, tile.inputs[pixel][at]) : row;
        };
        const Floats p = product(0), q = product(1), r = product(2), s = product(3);
        a = lanes.Add(a, p), b = lanes.Add(b, q), c = lanes.Add(c, r), d = lanes.Add(d, s);
      }
    });
    FinishSums<kPixels>(tile, lanes, channel, a, b, c, d);
    channel += lanes.count;
  }
}

#else

// Volatile keeps these in the order written. The float unit takes one every other cycle, and the
// loads must fall in between.
inline float LoadInOrder(const float* from) { return *static_cast<const volatile float*>(from); }

inline float MultiplyInOrder(float a, float b) {
  float product;
  asm volatile("fmul.s %0, %1, %2" : "=f"(product) : "f"(a), "f"(b));
  return product;
}

inline void AddInOrder(float& sum, float term) {
  asm volatile("fadd.s %0, %0, %1" : "+f"(sum) : "f"(term));
}

template <int kPixels, int kChannels, bool kStrided>
[[gnu::always_inline]] inline void MultiplyBlock(const FloatTile& tile, int channel) {
  // The last few products of a term are added while the next term's first loads are under way.
  constexpr int kSums = kPixels * kChannels, kLate = kSums < 4 ? kSums : 4;
  const int step = kStrided ? tile.walk->channel_step : 1;
  const FloatLoop terms = tile.patch->terms;
  float sums[kSums] = {}, late[kLate] = {};  // by channel, and then by pixel
  ForEachRun(*tile.patch, [&](int at, int first_weight) __attribute__((always_inline)) {
    const float* weights = tile.weights + first_weight + channel * step;
    const float* inputs[kPixels];
#pragma GCC unroll 4
    for (int pixel = 0; pixel < kPixels; ++pixel) inputs[pixel] = tile.inputs[pixel] + at;
    for (int left = terms.count; left > 0; --left, weights += terms.weights) {
      float values[kPixels], row[kChannels];
      row[0] = LoadInOrder(weights);
#pragma GCC unroll 32
      for (int turn = 0; turn < kLate + kSums; ++turn) {
        if (turn < kPixels) {
          values[turn] = LoadInOrder(inputs[turn]);
          inputs[turn] += terms.input;
        } else if (const int next = turn - kPixels + 1; next < kChannels) {
          row[next] = LoadInOrder(weights + next * step);
        }
        if (const int i = turn - kLate; i < 0) {
          AddInOrder(sums[kSums + i], late[turn]);
        } else if (i < kSums - kLate) {
          AddInOrder(sums[i], MultiplyInOrder(values[i % kPixels], row[i / kPixels]));
        } else {
          late[turn - kSums] = MultiplyInOrder(values[i % kPixels], row[i / kPixels]);
        }
      }
    }
  });
#pragma GCC unroll 4
  for (int i = 0; i < kLate; ++i) sums[kSums - kLate + i] += late[i];
#pragma GCC unroll 8
  for (int c = 0; c < kChannels; ++c) {
    const float* own = sums + c * kPixels;
    FinishSums<kPixels>(tile, FloatLanes(1), channel + c, own[0], own[1 % kPixels],
                        own[2 % kPixels], own[3 % kPixels]);
  }
}

template <int kPixels, bool kStrided>
[[gnu::noinline]] void MultiplyPixels(const FloatTile& tile) {
  constexpr int kChannels = kPixels == kFloatPixels ? 4 : 8;
  const int channels = tile.walk->channels;
  int channel = 0;
  for (; channel + kChannels <= channels; channel += kChannels) {
    MultiplyBlock<kPixels, kChannels, kStrided>(tile, channel);
  }
  for (; channel < channels; ++channel) MultiplyBlock<kPixels, 1, kStrided>(tile, channel);
}

#endif

template <bool kStrided>
inline void MultiplyTile(const FloatTile& tile, int pixels) {
  if (pixels == kFloatPixels) return MultiplyPixels<kFloatPixels, kStrided>(tile);
  if (pixels >= 2) MultiplyPixels<2, kStrided>(tile);
  if (pixels % 2) MultiplyPixels<1, kStrided>(LonePixel(tile, pixels - 1));
}

template <typename T>
void FloatProduct(const FloatWalkArgs& args) {
  WalkPatches<MultiplyTile<false>>(args);
}

// For weights that cannot be repacked, where those of neighbouring channels lie apart.
template <typename T>
void FloatStridedProduct(const FloatWalkArgs& args) {
  WalkPatches<MultiplyTile<true>>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PRODUCT_H_
