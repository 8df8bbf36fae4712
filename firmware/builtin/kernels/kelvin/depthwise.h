// DEPTHWISE_CONV_2D on the depthwise engine, which adds up three taps of 32 bytes a cycle.
//
// Each chunk of channels is copied to a tile, a band of rows at a time. A sweep then applies up to
// nine taps to the tile, with their weights held in registers; a larger filter takes several.
//
// To the engine, an int16 is two channels with one weight. The low byte's top bit is flipped to
// make it signed, which takes 128 from it, and the bias gives that back.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_DEPTHWISE_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_DEPTHWISE_H_

#include "builtin/kernels/kelvin/depthwise_tile.h"
#include "builtin/kernels/kelvin/rescale.h"
#include "builtin/kernels/window.h"

namespace kbench {

// Sizes and steps are in bytes.
struct KelvinDepthwiseArgs {
  const Tensor* input;
  const Tensor* output;
  int32_t zero_point;
  uint32_t command;
  Slide down;
  int32_t reach;  // the rows that a window spans
  kelvin::TileShape shape;
  void* tile;
  int32_t first_column, columns;   // of output. A call makes a strip, where rows are too long
  int32_t band_rows;               // of output, for each tile
  int32_t sweep_rows;              // of output, for each sweep
  int32_t vectors;                 // in a row of the output, for each chunk
  int32_t vector_bytes;            // of output, unless the chunk is short
  int32_t tile_step, output_step;  // from one vector to the next
  int32_t tile_skip, output_skip;  // and further, at the end of a row
  const int32_t* taps;             // where each lies in the tile, in threes
  int32_t triples;
  void* partial_sums;     // between sweeps
  const void* constants;  // for each chunk: the rescaling, then a register for each tap
  kelvin::Rescaling rescaling;
};

namespace kelvin {

struct Sweep {
  const uint8_t* tile;
  uint8_t* output;
  const int8_t* weights;
  const int8_t* table_rest;
  const int32_t* taps;
  int rows;
  int bytes, row_bytes;  // that it makes with each vector, and with a row of them
};

enum SweepEnd { kKeepSums, kRescaleShort, kRescaleAny };

// Two vectors are made at a time, from the data in v0 to v8 and in v9 to v17.
constexpr int kSecondTaps = 9, kTapWeights = 18, kZeroSums = 28;

template <int kRegister, int kTaps>
[[gnu::always_inline]] inline void LoadTaps(const uint8_t* corner, const int32_t* taps) {
  SIMD("vld.b.x v%0, %1", : : "n"(kRegister), "r"(corner + *taps));
  if constexpr (kTaps > 1) LoadTaps<kRegister + 1, kTaps - 1>(corner, taps + 1);
}

template <int kRegister, int kTaps>
[[gnu::always_inline]] inline void LoadTapWeights(const int8_t* weights) {
  SIMD("vld.b.x v%0, %1", : : "n"(kRegister), "r"(weights));
  if constexpr (kTaps > 1) LoadTapWeights<kRegister + 1, kTaps - 1>(weights + kRegisterBytes);
}

template <int kRegister, int kTaps>
[[gnu::always_inline]] inline void SignLowBytes() {
  SIMD("vxor.h.vx v%0, v%0, %1", : : "n"(kRegister), "r"(0x80));
  if constexpr (kTaps > 1) SignLowBytes<kRegister + 1, kTaps - 1>();
}

template <int kSums, int kData, int kTaps, int kWeights = kTapWeights>
[[gnu::always_inline]] inline void AddTaps(uint32_t command) {
  if constexpr (kTaps > 3) {
    SIMD("adwconv.vxv v%0, v%1, %2, v%3", : : "n"(kSums), "n"(kData), "r"(command), "n"(kWeights));
    AddTaps<kSums, kData + 3, kTaps - 3, kWeights + 3>(command);
  } else {
    SIMD("vdwconv.vxv v%0, v%1, %2, v%3", : : "n"(kSums), "n"(kData), "r"(command), "n"(kWeights));
  }
}

// Loads and stores keep their order, so each pair is stored after the next one's loads.
template <typename T, int kTaps, bool kIsFirst, SweepEnd kEnd>
[[gnu::noinline]] void SweepTile(const KelvinDepthwiseArgs& args, const Sweep& sweep) {
  constexpr bool kIsLast = kEnd != kKeepSums, kRegroups = kIsLast && sizeof(T) == 2;
  LoadTapWeights<kTapWeights, kTaps>(sweep.weights);
  int32_t taps[kTaps];
#pragma GCC unroll 9
  for (int i = 0; i < kTaps; ++i) taps[i] = sweep.taps[i] - sweep.taps[0];
  const int tile_step = args.tile_step, output_step = args.output_step;
  const int tile_skip = args.tile_skip, output_skip = args.output_skip;
  const int bytes = sweep.bytes, row_bytes = sweep.row_bytes;
  const uint32_t command = args.command;
  const Rescaling rescaling = args.rescaling;
  const int8_t* const table_rest = sweep.table_rest;
  const uint8_t* corner = sweep.tile + sweep.taps[0];
  uint8_t* partial = static_cast<uint8_t*>(args.partial_sums);
  uint8_t* target = sweep.output;
  int left = row_bytes, rows = sweep.rows;

  struct Place {
    uint8_t* start;
    int bytes;
  };
  const auto advance = [&]() __attribute__((always_inline)) {
    Place place = {target, bytes};
    corner += tile_step;
    target += output_step;
    if (__builtin_expect((left -= bytes) <= 0, 0)) {
      place.bytes += left;
      left = row_bytes;
      corner += tile_skip;
      target += output_skip;
      --rows;
    }
    return place;
  };
  Place first = {target, 0}, second = first;
  uint8_t* kept = partial;
  int kept_bytes = 0;
  const auto store = [&]() __attribute__((always_inline)) {
    if constexpr (kIsLast) {
      // As in FetchTile, reading first lets two lines of the output share one miss.
      SIMD("vld.b.l.xx v42, %0, %1", : : "r"(first.start), "r"(first.bytes));
      SIMD("vst.b.l.xx v60, %0, %1", : : "r"(first.start), "r"(first.bytes));
      SIMD("vst.b.l.xx v61, %0, %1", : : "r"(second.start), "r"(second.bytes));
    } else {
      SIMD("vst.b.lp.xx.m v48, %0, %1; vst.b.lp.xx.m v52, %0, %1", : "+&r"(kept) : "r"(kept_bytes));
      kept_bytes = 4 * kRegisterBytes;
    }
  };

  do {
    LoadTaps<0, kTaps>(corner, taps);
    store();
    if constexpr (!kIsFirst) SIMD("vld.b.p.x.m v48, %0; vld.b.p.x.m v52, %0", : "+r"(partial));
    first = advance();
    second.bytes = 0;
    if (__builtin_expect(rows, 1)) {
      LoadTaps<kSecondTaps, kTaps>(corner, taps);
      second = advance();
    }
    if constexpr (sizeof(T) == 2) SignLowBytes<0, kTaps>();
    SIMD("adwinit.v v48, v%0", : : "n"(kIsFirst ? kZeroSums : 48));
    AddTaps<kRegroups ? 44 : 48, 0, kTaps>(command);
    if constexpr (sizeof(T) == 2) SignLowBytes<kSecondTaps, kTaps>();
    SIMD("adwinit.v v52, v%0", : : "n"(kIsFirst ? kZeroSums : 52));
    AddTaps<kRegroups ? 56 : 52, kSecondTaps, kTaps>(command);
    if constexpr (kRegroups) {  // the high bytes' sums first
      SIMD("vmvp.vv v48, v46, v47; vmvp.vv v52, v44, v45");
      SIMD("vmvp.vv v50, v58, v59; vmvp.vv v54, v56, v57");
    }
    if constexpr (kIsLast) RescaleSums<T, kEnd == kRescaleShort>(rescaling, table_rest);
  } while (rows);
  store();
}

template <typename T, bool kIsFirst, SweepEnd kEnd>
inline void SweepTriples(const KelvinDepthwiseArgs& args, const Sweep& sweep, int triples) {
  if (triples == 3) return SweepTile<T, 9, kIsFirst, kEnd>(args, sweep);
  if (triples == 2) return SweepTile<T, 6, kIsFirst, kEnd>(args, sweep);
  SweepTile<T, 3, kIsFirst, kEnd>(args, sweep);
}

template <typename T, bool kIsFirst>
inline void LastSweep(const KelvinDepthwiseArgs& args, const Sweep& sweep, int triples) {
  if (args.rescaling.method == kShort) {
    SweepTriples<T, kIsFirst, kRescaleShort>(args, sweep, triples);
  } else {
    SweepTriples<T, kIsFirst, kRescaleAny>(args, sweep, triples);
  }
}

template <typename T>
inline void ApplyFilter(const KelvinDepthwiseArgs& args, Sweep sweep) {
  if (args.triples <= 3) return LastSweep<T, true>(args, sweep, args.triples);
  SweepTile<T, 9, true, kKeepSums>(args, sweep);
  for (int triples = args.triples - 3;; triples -= 3) {
    sweep.taps += 9;
    sweep.weights += 9 * kRegisterBytes;
    if (triples <= 3) return LastSweep<T, false>(args, sweep, triples);
    SweepTile<T, 9, false, kKeepSums>(args, sweep);
  }
}

// Makes `rows` rows of the output, from row `first_row` on, which is at `output`.
template <typename T>
inline void ConvolveBand(const KelvinDepthwiseArgs& args, const uint8_t* image, uint8_t* output,
                         int first_row, int rows, bool is_first_tile) {
  const TileShape& shape = args.shape;
  const int height = args.input->dims[1], pixel = args.output->dims[3] * sizeof(T);
  const int output_row = args.output->dims[2] * pixel;
  const int top = args.down.origin(first_row), span = (rows - 1) * args.down.stride + args.reach;
  const int above = top < 0 ? -top : 0, below = top + span > height ? top + span - height : 0;
  uint8_t* const tile = static_cast<uint8_t*>(args.tile);
  // The padding at the sides is never overwritten.
  if (is_first_tile) {
    FetchTile(tile, span * shape.row);
    FillTile(tile, span * shape.row, args.zero_point);
  } else {
    if (above) FillTile(tile, above * shape.row, args.zero_point);
    if (below) FillTile(tile + (span - below) * shape.row, below * shape.row, args.zero_point);
  }
  const int8_t* constants = static_cast<const int8_t*>(args.constants);
  for (int first = 0; first < pixel; first += kRegisterBytes) {
    const int bytes = pixel - first < kRegisterBytes ? pixel - first : kRegisterBytes;
    LoadTile<T>(shape, image + (top + above) * shape.source_row, tile + above * shape.row,
                span - above - below, first, bytes);
    const int8_t* const table_rest = LoadRescaleTable(constants);
    constants += RescaleTableBytes(args.rescaling.method);
    const bool is_narrow = pixel < kRegisterBytes;
    for (int y = 0; y < rows; y += args.sweep_rows) {
      ApplyFilter<T>(args, {.tile = tile + y * args.down.stride * shape.row,
                            .output = output + y * output_row + first,
                            .weights = constants,
                            .table_rest = table_rest,
                            .taps = args.taps,
                            .rows = rows - y < args.sweep_rows ? rows - y : args.sweep_rows,
                            .bytes = is_narrow ? args.vector_bytes : bytes,
                            .row_bytes = is_narrow ? args.columns * pixel : args.vectors * bytes});
    }
    constants += 3 * args.triples * kRegisterBytes;
  }
}

}  // namespace kelvin

template <typename T>
void KelvinDepthwise(const KelvinDepthwiseArgs& args) {
  const Extents in(*args.input), out(*args.output);
  const uint8_t* image = args.input->data<uint8_t>();
  uint8_t* output =
      args.output->mutable_data<uint8_t>() + args.first_column * out.depth * sizeof(T);
  kelvin::OrderMemory();
  SIMD("vdup.w.x.m v%0, zero", : : "n"(kelvin::kZeroSums));
  for (int n = 0; n < out.count; ++n, image += in.height * args.shape.source_row) {
    for (int y = 0; y < out.height; y += args.band_rows) {
      const int rows = out.height - y < args.band_rows ? out.height - y : args.band_rows;
      kelvin::ConvolveBand<T>(args, image, output, y, rows, n == 0 && y == 0);
      output += rows * out.width * out.depth * sizeof(T);
    }
  }
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_DEPTHWISE_H_
