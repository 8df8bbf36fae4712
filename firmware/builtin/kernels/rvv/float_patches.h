// How the float kernels walk an image. It is cut into patches, in each of which every pixel's
// window has the same taps on the image. So no loop meets padding, and nothing is copied.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PATCHES_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PATCHES_H_

#include "builtin/kernels/rvv/float_lanes.h"

namespace kbench {

// How far each pass of a loop moves on in each array, in elements.
struct FloatLoop {
  int count, input, weights, output;
};

// Only `terms` can have no passes.
struct FloatPatch {
  int input, weights, output;      // where it starts
  FloatLoop y, x;                  // over its pixels
  FloatLoop rows, columns, terms;  // over the terms of a sum, in the order in which TFLM adds them
};

struct FloatWalk {
  const void* patches;
  int patch_count;
  FloatLoop batches, groups;  // each of which repeats all the patches
  int channels;               // of a group; they are neighbours in the output
  int channel_step;           // in the array from which each channel has its own terms
  int32_t low, high;  // the activation's bounds as bits, since -ffast-math refuses an infinity
};

struct FloatWalkArgs {
  const Tensor* input;
  const Tensor* weights;  // null if they are packed, or if there are none
  const void* packed;
  const Tensor* bias;  // may be null
  const Tensor* output;
  FloatWalk walk;
};

constexpr int kFloatPixels = 4;

// Up to kFloatPixels pixels of one patch and group, which share each load of a weight.
struct FloatTile {
  const FloatWalk* walk;
  const FloatPatch* patch;
  const float* weights;
  const float* biases;  // may be null
  const float* inputs[kFloatPixels];
  float* outputs[kFloatPixels];
};

// Computes every channel of so many pixels, and may overwrite their pointers.
using FloatTileKernel = void (*)(FloatTile&, int pixels);

template <FloatTileKernel kKernel>
[[gnu::always_inline]] inline void WalkPatch(FloatTile& tile, const float* input, float* output) {
  const FloatLoop y = tile.patch->y, x = tile.patch->x;
  int column = 0;
  for (int left = y.count * x.count; left > 0; left -= kFloatPixels) {
    const int pixels = left < kFloatPixels ? left : kFloatPixels;
#pragma GCC unroll 1
    for (int pixel = 0; pixel < pixels; ++pixel) {
      tile.inputs[pixel] = input + column * x.input;
      tile.outputs[pixel] = output + column * x.output;
      if (++column == x.count) column = 0, input += y.input, output += y.output;
    }
    kKernel(tile, pixels);
  }
}

template <FloatTileKernel kKernel>
inline void WalkPatches(const FloatWalk& walk, const float* input, const float* weights,
                        const float* biases, float* output) {
  const FloatPatch* const patches = static_cast<const FloatPatch*>(walk.patches);
  const FloatLoop &batches = walk.batches, &groups = walk.groups;
  FloatTile tile;
  tile.walk = &walk;
  for (int n = 0; n < batches.count; ++n) {
    for (int g = 0; g < groups.count; ++g) {
      tile.biases = biases ? biases + g * walk.channels : nullptr;
      for (tile.patch = patches; tile.patch != patches + walk.patch_count; ++tile.patch) {
        const FloatPatch& patch = *tile.patch;
        tile.weights = weights + n * batches.weights + g * groups.weights + patch.weights;
        WalkPatch<kKernel>(tile, input + n * batches.input + g * groups.input + patch.input,
                           output + n * batches.output + g * groups.output + patch.output);
      }
    }
  }
}

template <FloatTileKernel kKernel>
inline void WalkPatches(const FloatWalkArgs& args) {
  const void* weights = args.weights ? args.weights->bytes : args.packed;
  WalkPatches<kKernel>(args.walk, args.input->data<float>(), static_cast<const float*>(weights),
                       args.bias ? args.bias->data<float>() : nullptr,
                       args.output->mutable_data<float>());
}

// Calls visit(offset in the input, offset in the weights) at the start of each run of terms.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachRun(const FloatPatch& patch, Visit visit) {
  int input = 0, weights = 0;
  for (int row = 1;; ++row) {
    for (int column = 1;; ++column) {
      visit(input, weights);
      if (column == patch.columns.count) break;
      input += patch.columns.input, weights += patch.columns.weights;
    }
    if (row == patch.rows.count) break;
    input = row * patch.rows.input, weights = row * patch.rows.weights;
  }
}

// Without biases it gives -0, the adding of which changes no float.
inline Floats BiasesAt(FloatLanes lanes, const float* biases, int channel) {
  if (!biases) [[unlikely]]
    return lanes.All(-0.f);
  return lanes.Load(biases + channel);
}

// FinishBlock adds the biases to the sums of some channels, applies the activation, and stores
// them.
#if KBENCH_FLOAT_VECTORS

// Four vectors of sums, by channel and then by pixel. The first kPixels * kVectors count.
template <int kPixels, int kVectors>
[[gnu::always_inline]] inline void FinishBlock(const FloatTile& tile, FloatLanes lanes, int channel,
                                               Floats a, Floats b, Floats c, Floats d) {
  const float low = FloatOf(tile.walk->low), high = FloatOf(tile.walk->high);
  Floats biases = a;
  const auto finish = [&](int i, Floats sums) __attribute__((always_inline)) {
    if (i >= kPixels * kVectors) return;
    const int first = channel + i / kPixels * lanes.count;
    if (i % kPixels == 0) biases = BiasesAt(lanes, tile.biases, first);
    lanes.Store(tile.outputs[i % kPixels] + first,
                lanes.Limited(lanes.Add(sums, biases), low, high));
  };
  finish(0, a), finish(1, b), finish(2, c), finish(3, d);
}

#else

// The sums are by channel, and then by pixel. One that started from 0 is never -0.
template <int kPixels, int kChannels, bool kMayBeMinusZero = false>
[[gnu::always_inline]] inline void FinishBlock(const FloatTile& tile, int channel,
                                               const float* sums) {
  const float low = FloatOf(tile.walk->low), high = FloatOf(tile.walk->high);
  float biases[kChannels];
#pragma GCC unroll 8
  for (int c = 0; c < kChannels; ++c) biases[c] = BiasesAt(FloatLanes(1), tile.biases, channel + c);
#pragma GCC unroll 4
  for (int pixel = 0; pixel < kPixels; ++pixel) {
    float* const results = tile.outputs[pixel] + channel;
#pragma GCC unroll 8
    for (int c = 0; c < kChannels; ++c) {
      results[c] =
          OneFloat::Limited<kMayBeMinusZero>(sums[c * kPixels + pixel] + biases[c], low, high);
    }
  }
}

#endif

// Puts one of the later pixels in place of the first.
inline const FloatTile& StartingWith(int pixel, FloatTile& tile) {
  tile.inputs[0] = tile.inputs[pixel];
  tile.outputs[0] = tile.outputs[pixel];
  return tile;
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FLOAT_PATCHES_H_
