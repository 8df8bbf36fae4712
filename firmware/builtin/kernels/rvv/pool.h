// AVERAGE_POOL_2D and MAX_POOL_2D. The lanes hold channels, of several pixels where they are few.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_POOL_H_
#define KBENCH_BUILTIN_KERNELS_RVV_POOL_H_

#include "builtin/kernels/pool.h"
#include "builtin/kernels/rvv/words.h"

namespace kbench {

struct VectorPoolArgs {
  PoolArgs pool;
  int pixels;               // that one group of lanes has room for
  const uint16_t* offsets;  // for each of those lanes, its byte from the first; null if one pixel
};

namespace words {

// The part of a window that lies on the image. Steps are in elements.
template <typename T>
struct Patch {
  const T* corner;
  int rows, columns, row_step, column_step;

  template <typename Visit>
  [[gnu::always_inline]] void Each(Visit visit) const {
    const T* row = corner;
    int left = rows;
    do {
      const T *tap = row, *const end = row + columns * column_step;
      do visit(tap);
      while ((tap += column_step) != end);
      row += row_step;
    } while (--left);
  }
};

struct Maximum {
  template <typename T, typename Loader>
  [[gnu::always_inline]] void operator()(const Patch<T>& patch, Loader load, T* to, size_t vl) {
    auto best = [&] {
      if constexpr (sizeof(T) == 1) {
        return __riscv_vmv_v_x_i8m2(min, vl);
      } else {
        return __riscv_vmv_v_x_i16m4(min, vl);
      }
    }();
    patch.Each([&](const T* tap) { best = __riscv_vmax(best, load(tap), vl); });
    Store(to, __riscv_vmin(best, max, vl), vl);
  }

  int32_t min, max;
};

struct Averager {
  template <typename T, typename Loader>
  [[gnu::always_inline]] void operator()(const Patch<T>& patch, Loader load, T* to, size_t vl) {
    if (patch.rows * patch.columns != count) {
      count = patch.rows * patch.columns;
      // Just above 1 / count, so that halves round away from zero. That is exact while the sum
      // times the count stays below 2^30.
      const int longest = sizeof(T) == 1 ? 2896 : 181;
      inverse = count == 1 ? INT32_MAX : count <= longest ? (1u << 31) / count + 1 : 0;
    }
    if constexpr (sizeof(T) == 1) {
      if (count <= 256) {
        Halves sums = __riscv_vmv_v_x_i16m4(0, vl);
        patch.Each([&](const T* tap) { sums = __riscv_vwadd_wv(sums, load(tap), vl); });
        return Put(to, Divided(__riscv_vsext_vf2(sums, vl), vl), vl, min, max);
      }
    }
    Words sums = Splat(0, vl);
    patch.Each([&](const T* tap) { sums = PlusNarrow(sums, AsHalves(load(tap), vl), vl); });
    Put(to, Divided(sums, vl), vl, min, max);
  }

  Words Divided(Words sums, size_t vl) const {
    if (inverse) return __riscv_vsmul(sums, inverse, kHalfUp, vl);
    const Words signs = __riscv_vor(__riscv_vsra(sums, 31, vl), 1, vl);
    return __riscv_vdiv(__riscv_vmacc(sums, count / 2, signs, vl), count, vl);
  }

  int32_t min, max, count = 0, inverse = 0;
};

template <typename T, typename Summary>
inline void SlidePool(const VectorPoolArgs& args) {
  const Extents in(*args.pool.input), out(*args.pool.output);
  const Window window = args.pool.window;
  const int height = args.pool.height, width = args.pool.width, depth = in.depth;
  const int most_pixels = args.pixels;
  const uint16_t* const offsets = args.offsets;
  Summary summary = {args.pool.bounds.min, args.pool.bounds.max};
  // From this step on, windows are cut short at the right.
  const int room = in.width + window.x.padding - width;
  const int whole_end = room < 0 ? 0 : Clamp(room / window.x.stride + 1, 0, out.width);
  const T* const input = args.pool.input->data<T>();
  T* output = args.pool.output->mutable_data<T>();
  for (int n = 0; n < out.count; ++n) {
    for (int y = 0; y < out.height; ++y) {
      const Span rows = Overlap(window.y.origin(y), height, in.height);
      const T* const line = input + in.index(n, rows.begin, 0, 0);
      for (int x = 0, pixels; x < out.width; x += pixels, output += pixels * depth) {
        const Span columns = Overlap(window.x.origin(x), width, in.width);
        Patch<T> patch = {line + columns.begin * depth, rows.end - rows.begin,
                          columns.end - columns.begin, in.width * depth, depth};
        pixels = offsets && patch.columns == width ? Clamp(whole_end - x, 1, most_pixels) : 1;
        if (pixels > 1) {
          const size_t vl = pixels * depth;
          const vuint16m4_t lanes = __riscv_vle16_v_u16m4(offsets, vl);
          summary(
              patch, [&](const T* tap) { return __riscv_vluxei16(tap, lanes, vl); }, output, vl);
          continue;
        }
        EachGroup(depth, [&](int first, size_t vl) {
          summary(patch, [&](const T* tap) { return Load(tap, vl); }, output + first, vl);
          patch.corner += vl;
        });
      }
    }
  }
}

}  // namespace words

template <typename T>
void VectorAveragePool(const VectorPoolArgs& args) {
  words::SlidePool<T, words::Averager>(args);
}

template <typename T>
void VectorMaxPool(const VectorPoolArgs& args) {
  words::SlidePool<T, words::Maximum>(args);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_POOL_H_
