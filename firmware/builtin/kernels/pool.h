// AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D.
#ifndef KBENCH_BUILTIN_KERNELS_POOL_H_
#define KBENCH_BUILTIN_KERNELS_POOL_H_

#include "builtin/kernels/window.h"
#include "builtin/quantized.h"
#include "builtin/tensor.h"

namespace kbench {

struct PoolArgs {
  const Tensor* input;
  const Tensor* output;
  int height, width;
  Window window;
  Bounds bounds;
};

struct Span {
  int begin, end;
};

// The part of a window that lies on the image.
inline Span Overlap(int origin, int size, int extent) {
  return {origin < 0 ? 0 : origin, origin + size < extent ? origin + size : extent};
}

template <typename T>
struct Average {
  int32_t sum = 0, count = 0;

  void Add(T value) {
    sum += value;
    ++count;
  }
  // Halves round away from zero.
  int32_t Result() const { return (sum + (sum > 0 ? count : -count) / 2) / count; }
};

template <>
struct Average<float> {
  float sum = 0, count = 0;

  void Add(float value) {
    sum += value;
    ++count;
  }
  float Result() const { return sum / count; }
};

template <typename T>
struct Largest {
  T best = -(1 << (8 * sizeof(T) - 1));

  void Add(T value) { best = best < value ? value : best; }
  int32_t Result() const { return best; }
};

template <>
struct Largest<float> {
  float best = -__FLT_MAX__;

  void Add(float value) { best = best < value ? value : best; }
  float Result() const { return best; }
};

struct RootMeanSquare {
  float sum = 0;
  int count = 0;

  void Add(float value) {
    sum += value * value;
    ++count;
  }
  float Result() const { return __builtin_sqrtf(sum / count); }
};

// Padding takes no part: a window at the edge is cut down to the image.
template <typename T, typename Summary>
inline void Pool(const PoolArgs& args) {
  const Tensor& input = *args.input;
  const Tensor& output = *args.output;
  const Extents out(output);
  const Window window = args.window;
  const int height = args.height, width = args.width;
  const T* values = input.data<T>();
  T* results = output.mutable_data<T>();
  for (int n = 0; n < out.count; ++n) {
    for (int y = 0; y < out.height; ++y) {
      for (int x = 0; x < out.width; ++x) {
        for (int channel = 0; channel < out.depth; ++channel) {
          const Extents in(input);  // read for each result, as in TFLM
          const Span rows = Overlap(window.y.origin(y), height, in.height);
          const Span columns = Overlap(window.x.origin(x), width, in.width);
          Summary summary;
          for (int row = rows.begin; row < rows.end; ++row) {
            for (int column = columns.begin; column < columns.end; ++column) {
              summary.Add(values[in.index(n, row, column, channel)]);
            }
          }
          const auto result = summary.Result();
          results[output.index(n, y, x, channel)] = static_cast<T>(Bounded(result, args.bounds));
        }
      }
    }
  }
}

template <typename T>
void AveragePool(const PoolArgs& args) {
  Pool<T, Average<T>>(args);
}

template <typename T>
void MaxPool(const PoolArgs& args) {
  Pool<T, Largest<T>>(args);
}

template <typename T>
void L2Pool(const PoolArgs& args) {
  Pool<T, RootMeanSquare>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_POOL_H_
