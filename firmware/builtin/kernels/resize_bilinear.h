// RESIZE_BILINEAR. The order of the float arithmetic, and the 10-bit positions, decide the result.
#ifndef KBENCH_BUILTIN_KERNELS_RESIZE_BILINEAR_H_
#define KBENCH_BUILTIN_KERNELS_RESIZE_BILINEAR_H_

#include "builtin/tensor.h"

namespace kbench {

struct ResizeBilinearArgs {
  const Tensor* input;
  const Tensor* output;
  bool align_corners;
  bool half_pixel_centers;
};

// The two indices of an input axis that an output lies between, and the weight of each.
template <typename Weight>
struct Neighbours {
  int low, high;
  Weight low_weight, high_weight;
};

// An axis of the input has `from` steps where the output's has `to`.
struct Resampling {
  int last, from, to;
  bool is_centred;

  Resampling(const ResizeBilinearArgs& args, int axis)
      : last(args.input->dims[axis] - 1), is_centred(args.half_pixel_centers) {
    const int corner = args.align_corners && args.output->dims[axis] > 1;
    from = last + 1 - corner;
    to = args.output->dims[axis] - corner;
  }

  template <typename Weight>
  Neighbours<Weight> between(int low, int high, Weight position, Weight one) const {
    low = low < 0 ? 0 : low < last ? low : last;
    const Weight past = position - static_cast<Weight>(low) * one;
    return {low, high < last ? high : last, one - past, past};
  }
};

template <typename T>
class Bilinear {
 public:
  explicit Bilinear(Resampling axis)
      : axis_(axis), ratio_((axis.from * kOne + axis.to / 2) / axis.to) {}

  Neighbours<int> at(int index) const {
    const int position = index * ratio_ + (axis_.is_centred ? ratio_ / 2 - kOne / 2 : 0);
    return axis_.between(position / kOne, (position + kOne - 1) / kOne, position, kOne);
  }

  static int64_t weighted(T value, int down, int across) { return int64_t{value} * down * across; }

  // Halves round away from zero.
  static T finish(int64_t sum) {
    constexpr int kWhole = kOne * kOne;
    return static_cast<T>((sum + (sum > 0 ? kWhole / 2 : -kWhole / 2)) / kWhole);
  }

 private:
  static constexpr int kOne = 1024;
  Resampling axis_;
  int ratio_;
};

template <>
class Bilinear<float> {
 public:
  explicit Bilinear(Resampling axis)
      : axis_(axis), ratio_(static_cast<float>(axis.from) / static_cast<float>(axis.to)) {}

  Neighbours<float> at(int index) const {
    const float whole = static_cast<float>(index);
    const float position = axis_.is_centred ? (whole + 0.5f) * ratio_ - 0.5f : whole * ratio_;
    return axis_.between(static_cast<int>(__builtin_floorf(position)),
                         static_cast<int>(__builtin_ceilf(position)), position, 1.0f);
  }

  static float weighted(float value, float down, float across) { return value * down * across; }

  // TFLM's sum has this last term, which turns -0 into 0.
  static float finish(float sum) { return sum + 0.0f; }

 private:
  Resampling axis_;
  float ratio_;
};

template <typename T>
void ResizeBilinear(const ResizeBilinearArgs& args) {
  using Axis = Bilinear<T>;
  const Tensor from = *args.input, to = *args.output;
  if (to.size() == 0) return;
  const Axis rows(Resampling(args, 1)), columns(Resampling(args, 2));
  const T* input = from.data<T>();
  for (int n = 0; n < to.dims[0]; ++n) {
    for (int y = 0; y < to.dims[1]; ++y) {
      const auto row = rows.at(y);
      for (int x = 0; x < to.dims[2]; ++x) {
        const auto column = columns.at(x);
        for (int c = 0; c < to.dims[3]; ++c) {
          const auto corner = [&](bool is_lower, bool is_right) {
            const int at = from.index(n, is_lower ? row.high : row.low,
                                      is_right ? column.high : column.low, c);
            return Axis::weighted(input[at], is_lower ? row.high_weight : row.low_weight,
                                  is_right ? column.high_weight : column.low_weight);
          };
          to.mutable_data<T>()[to.index(n, y, x, c)] =
              Axis::finish(corner(false, false) + corner(true, false) + corner(false, true) +
                           corner(true, true));
        }
      }
    }
  }
}

// For the kernel sets: calls `blend` for each pixel of the output, with the input's rows above and
// below it.
template <typename T, typename Blend>
[[gnu::always_inline]] inline void EachResampledPixel(const ResizeBilinearArgs& args, Blend blend) {
  const Tensor from = *args.input, to = *args.output;
  if (to.size() == 0) return;
  const Bilinear<T> rows(Resampling(args, 1)), columns(Resampling(args, 2));
  const int depth = to.dims[3];
  T* output = to.mutable_data<T>();
  for (int n = 0; n < to.dims[0]; ++n) {
    for (int y = 0; y < to.dims[1]; ++y) {
      const Neighbours<int> row = rows.at(y);
      const T* const upper = from.data<T>() + from.index(n, row.low, 0, 0);
      const T* const lower = from.data<T>() + from.index(n, row.high, 0, 0);
      for (int x = 0; x < to.dims[2]; ++x, output += depth) {
        blend(upper, lower, row, columns.at(x), output, depth);
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RESIZE_BILINEAR_H_
