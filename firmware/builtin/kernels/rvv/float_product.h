// The float convolutions, FULLY_CONNECTED and BATCH_MATMUL: each term is one input times a row of
// weights, with one for each channel. A channel's sum has a register or a lane to itself, so its
// terms are added in TFLM's order, and no product is fused with its addition.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PRODUCT_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PRODUCT_H_

#include "builtin/kernels/rvv/float_patches.h"

namespace kbench {

#if KBENCH_FLOAT_VECTORS

// Four vectors of sums are as many as leave room for their products.
template <int kPixels, int kVectors, bool kStrided>
[[gnu::always_inline]] inline void MultiplyBlock(const FloatTile& tile, FloatLanes lanes,
                                                 int channel) {
  const int step = kStrided ? tile.walk->channel_step : 1, apart = lanes.count * step;
  const FloatLoop terms = tile.patch->terms;
  Floats a = lanes.All(0), b = a, c = a, d = a;
  ForEachRun(*tile.patch, [&](int at, int first_weight) __attribute__((always_inline)) {
    const float* weights = tile.weights + first_weight + channel * step;
    for (int left = terms.count; left > 0; --left, at += terms.input, weights += terms.weights) {
      float values[kPixels];
#pragma GCC unroll 4
      for (int pixel = 0; pixel < kPixels; ++pixel) values[pixel] = tile.inputs[pixel][at];
      Floats row = a;
      const auto product = [&](int i) __attribute__((always_inline)) {
        if (i >= kPixels * kVectors) return row;
        const float* from = weights + i / kPixels * apart;
        if (i % kPixels == 0) row = kStrided ? lanes.Load(from, step) : lanes.Load(from);
        return lanes.Mul(row, values[i % kPixels]);
      };
      const Floats p = product(0), q = product(1), r = product(2), s = product(3);
      a = lanes.Add(a, p), b = lanes.Add(b, q), c = lanes.Add(c, r), d = lanes.Add(d, s);
    }
  });
  FinishBlock<kPixels, kVectors>(tile, lanes, channel, a, b, c, d);
}

template <int kPixels, bool kStrided>
[[gnu::noinline]] void MultiplyPixels(const FloatTile& tile) {
  constexpr int kVectors = kFloatPixels / kPixels;
  const int channels = tile.walk->channels;
  for (int channel = 0; channel < channels;) {
    const FloatLanes lanes(channels - channel);
    if (kVectors > 1 && channel + kVectors * static_cast<int>(lanes.count) <= channels) {
      MultiplyBlock<kPixels, kVectors, kStrided>(tile, lanes, channel);
      channel += kVectors * lanes.count;
    } else {
      MultiplyBlock<kPixels, 1, kStrided>(tile, lanes, channel);
      channel += lanes.count;
    }
  }
}

#else

template <int kPixels, int kChannels, bool kStrided>
[[gnu::always_inline]] inline void MultiplyBlock(const FloatTile& tile, int channel) {
  // The last few products of a term are added while the next term's first loads are under way.
  constexpr int kSums = kPixels * kChannels, kLate = kSums < 5 ? kSums : 5;
  constexpr int kAhead = kLate < 3 ? kLate : 3;  // products from a weight's load to its use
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
        if (turn < kPixels) values[turn] = LoadInOrder(inputs[turn]);
        // Any sooner, the loads of weights from slow memory would fill the queue.
        if (const int wanted = turn + kAhead - kLate; wanted > 0 && wanted % kPixels == 0) {
          const int c = wanted / kPixels;
          if (c < kChannels) row[c] = LoadInOrder(weights + c * step);
        }
        if (const int pixel = turn - kSums; pixel >= 0 && pixel < kPixels) {
          StepInOrder(inputs[pixel], terms.input);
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
#pragma GCC unroll 8
  for (int i = 0; i < kLate; ++i) sums[kSums - kLate + i] += late[i];
  FinishBlock<kPixels, kChannels>(tile, channel, sums);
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
inline void MultiplyTile(FloatTile& tile, int pixels) {
  if (pixels == kFloatPixels) return MultiplyPixels<kFloatPixels, kStrided>(tile);
  if (pixels >= 2) MultiplyPixels<2, kStrided>(tile);
  if (pixels % 2) MultiplyPixels<1, kStrided>(StartingWith(pixels - 1, tile));
}

template <typename T>
void FloatProduct(const FloatWalkArgs& args) {
  WalkPatches<MultiplyTile<false>>(args);
}

// For one patch of one pixel, in a fifth of the code.
template <typename T>
void FloatRowProduct(const FloatWalkArgs& args) {
  MultiplyPixels<1, false>({&args.walk,
                            static_cast<const FloatPatch*>(args.walk.patches),
                            static_cast<const T*>(args.packed),
                            args.bias ? args.bias->data<T>() : nullptr,
                            {args.input->data<T>()},
                            {args.output->mutable_data<T>()}});
}

// For weights that cannot be repacked, where those of neighbouring channels lie apart.
template <typename T>
void FloatStridedProduct(const FloatWalkArgs& args) {
  WalkPatches<MultiplyTile<true>>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PRODUCT_H_
