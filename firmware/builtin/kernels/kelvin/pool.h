// AVERAGE_POOL_2D and MAX_POOL_2D, with a pixel's channels in the lanes.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_POOL_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_POOL_H_

#include "builtin/kernels/kelvin/lane_sums.h"
#include "builtin/kernels/pool.h"

namespace kbench {

struct KelvinAveragePoolArgs {
  PoolArgs pool;
  // Two words for each size of window from `fewest` pixels up. Dividing by the size is to take
  // the high half of an unsigned product with the first, and to shift it right by the second.
  const void* reciprocals;
  int32_t fewest;
};

namespace kelvin {

// Calls visit(first pixel, rows, columns, output pixel) for the part of each window that lies on
// the image.
template <typename T, typename Visit>
[[gnu::always_inline]] inline void ForEachWindow(const PoolArgs& args, Visit visit) {
  const Extents in(*args.input), out(*args.output);
  const Window window = args.window;
  const int height = args.height, width = args.width, pixel = in.depth * sizeof(T);
  const uint8_t* image = args.input->data<uint8_t>();
  uint8_t* target = args.output->mutable_data<uint8_t>();
  for (int n = 0; n < out.count; ++n, image += in.height * in.width * pixel) {
    for (int y = 0; y < out.height; ++y) {
      const Span rows = Overlap(window.y.origin(y), height, in.height);
      const uint8_t* row = image + rows.begin * in.width * pixel;
      for (int x = 0; x < out.width; ++x, target += pixel) {
        const Span columns = Overlap(window.x.origin(x), width, in.width);
        visit(row + columns.begin * pixel, rows.end - rows.begin, columns.end - columns.begin,
              target);
      }
    }
  }
}

// An instruction on lanes of T, on four registers at a time if kWide.
#define KBENCH_POOL_SIMD(operation, form, operands, ...)                                         \
  if constexpr (sizeof(T) == 1 && kWide) SIMD(operation ".b." form ".m " operands, __VA_ARGS__); \
  if constexpr (sizeof(T) == 2 && kWide) SIMD(operation ".h." form ".m " operands, __VA_ARGS__); \
  if constexpr (sizeof(T) == 1 && !kWide) SIMD(operation ".b." form " " operands, __VA_ARGS__);  \
  if constexpr (sizeof(T) == 2 && !kWide) SIMD(operation ".h." form " " operands, __VA_ARGS__)

// Loads and stores keep their order, so each result is stored after the next one's loads.
template <typename T, bool kWide>
inline void PoolLargest(const PoolArgs& args) {
  constexpr int kLanes = (kWide ? 4 : 1) * kRegisterBytes / sizeof(T);
  const int depth = args.input->dims[3], pixel = depth * sizeof(T);
  const int row = args.input->dims[2] * pixel;
  const int32_t low = args.bounds.min, high = args.bounds.max;
  uint8_t* pending = args.output->mutable_data<uint8_t>();
  int pending_lanes = 0;
  ForEachWindow<T>(args, [&](const uint8_t* corner, int rows, int columns, uint8_t* target) {
    for (int lanes = depth; lanes > 0; lanes -= kLanes) {
      KBENCH_POOL_SIMD("vdup", "x", "v16, %0", : : "r"(low));
      // Rows go in pairs. The last of an odd number is its own partner.
      const uint8_t* upper = corner;
      for (int left = rows; left > 0; left -= 2, upper += 2 * row) {
        const int down = left > 1 ? row : 0;
        const uint8_t* const end = upper + columns * pixel;
        for (const uint8_t* source = upper; source != end; source += pixel) {
          KBENCH_POOL_SIMD("vld", "l.xx", "v0, %0, %1", : : "r"(source), "r"(lanes));
          KBENCH_POOL_SIMD("vld", "l.xx", "v4, %0, %1", : : "r"(source + down), "r"(lanes));
          KBENCH_POOL_SIMD("vmax", "vv", "v8, v0, v4", ::);
          KBENCH_POOL_SIMD("vmax", "vv", "v16, v16, v8", ::);
        }
      }
      KBENCH_POOL_SIMD("vst", "l.xx", "v20, %0, %1", : : "r"(pending), "r"(pending_lanes));
      KBENCH_POOL_SIMD("vmin", "vx", "v20, v16, %0", : : "r"(high));
      pending = target;
      pending_lanes = lanes;
      corner += kLanes * sizeof(T);
      target += kLanes * sizeof(T);
    }
  });
  KBENCH_POOL_SIMD("vst", "l.xx", "v20, %0, %1", : : "r"(pending), "r"(pending_lanes));
}

#undef KBENCH_POOL_SIMD

// From the sums in v16 to v19 to bounded averages in v22. Halves round away from zero.
template <typename T>
inline void DivideSums(int count, uint32_t reciprocal, int shift, int32_t low, int32_t high) {
  SIMD("vabsd.w.vx.m v32, v16, zero");
  SIMD("vsra.w.vx.m v36, v16, %0", : : "r"(31));
  SIMD("vadd.w.vx.m v40, v32, %0", : : "r"(count / 2));
  SIMD("vadd.w.vv.m v44, v40, v40");  // so that a reciprocal of 1 fits a word
  SIMD("vmulh.w.u.vx.m v48, v44, %0", : : "r"(reciprocal));
  SIMD("vsrl.w.vx.m v52, v48, %0", : : "r"(shift));
  SIMD("vxor.vv.m v56, v52, v36; vsub.w.vv.m v60, v56, v36");
  if constexpr (sizeof(T) == 1) {
    SIMD("vsraqs.b.vx v20, v60, zero");
    SIMD("vmax.b.vx v21, v20, %0; vmin.b.vx v22, v21, %1", : : "r"(low), "r"(high));
  } else {
    SIMD("vsrans.h.vx v20, v60, zero");
    SIMD("vmax.h.vx v21, v20, %0; vmin.h.vx v22, v21, %1", : : "r"(low), "r"(high));
  }
}

}  // namespace kelvin

template <typename T>
void KelvinMaxPool(const PoolArgs& args) {
  kelvin::OrderMemory();
  if (args.input->dims[3] * sizeof(T) > 2 * kelvin::kRegisterBytes) {
    kelvin::PoolLargest<T, true>(args);
  } else {
    kelvin::PoolLargest<T, false>(args);
  }
  kelvin::OrderMemory();
}

template <typename T>
void KelvinAveragePool(const KelvinAveragePoolArgs& args) {
  using namespace kelvin;
  const int width = args.pool.input->dims[2], pixel = args.pool.input->dims[3] * sizeof(T);
  const int32_t low = args.pool.bounds.min, high = args.pool.bounds.max, fewest = args.fewest;
  const uint32_t* const reciprocals = static_cast<const uint32_t*>(args.reciprocals);
  uint8_t* pending = args.pool.output->mutable_data<uint8_t>();
  int pending_bytes = 0;
  OrderMemory();
  LaneSums<T>::SetUp();
  ForEachWindow<T>(args.pool, [&](const uint8_t* corner, int rows, int columns, uint8_t* target) {
    const int count = rows * columns;
    const uint32_t* const entry = reciprocals + 2 * (count - fewest);
    const uint32_t reciprocal = entry[0], shift = entry[1];
    if (columns == width) {  // whole rows are one run
      columns = count;
      rows = 1;
    }
    for (int first = 0; first < pixel; first += kRegisterBytes) {
      const int bytes = pixel - first;
      LaneSums<T>::Begin();
      for (int y = 0; y < rows; ++y) {
        LaneSums<T>::Add(corner + first + y * width * pixel, pixel, columns, bytes);
      }
      SIMD("vst.b.l.xx v22, %0, %1", : : "r"(pending), "r"(pending_bytes));
      LaneSums<T>::End();
      DivideSums<T>(count, reciprocal, shift, low, high);
      pending = target + first;
      pending_bytes = bytes;
    }
  });
  SIMD("vst.b.l.xx v22, %0, %1", : : "r"(pending), "r"(pending_bytes));
  OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_POOL_H_
