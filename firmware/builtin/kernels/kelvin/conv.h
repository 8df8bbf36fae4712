// CONV_2D, FULLY_CONNECTED and TRANSPOSE_CONV, all as passes of one matrix product on aconv.
//
// A quad is four evenly spaced pixels, which one strided load reads. A tile fills the engine's
// eight rows: two quads of int8, or the high and the low bytes of one quad of int16. A block is
// eight output channels. A chunk is the part of a window that one aconv takes, up to 32 adjacent
// bytes. Chunks use the registers from v0 and from v16 by turns: eight of data, then eight of
// weights.
//
// Scalar loads queue behind SIMD accesses, so the loops fetch each table entry one turn early.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_CONV_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_CONV_H_

#include "builtin/kernels/kelvin/rescale.h"
#include "builtin/kernels/kelvin/staging.h"
#include "builtin/tensor.h"

namespace kbench {
namespace kelvin {

constexpr int kQuadPixels = 4;
constexpr int kBlockChannels = 8;
constexpr int kLongestStrip = 64;

// Strides and positions are in bytes.
struct PixelAxis {
  int32_t count, input_stride, output_stride;
};

// A group of a convolution, or one phase of a transposed one's stride.
struct EnginePass {
  PixelAxis outer, middle, line;  // quads lie along the line
  int32_t first_input, first_output, channels;
  int32_t strip;  // so many quads stay in the cache while every block goes over them
  int32_t first_chunk, chunk_count;
  int32_t first_block;  // a block is each chunk's weights, then a table for rescale.h
};

struct Quad {
  const int8_t* input;
  int8_t* output;
};

struct Engine {
  Staging staging;
  const int32_t* plan;  // for each staged tile, its StagedTile and then its passes; or only passes
  int tile_count, pass_count;
  const uint32_t* chunks;  // each is its place in the window << 3 | its steps - 1
  const void* blocks;
  uint32_t command;  // aconv's, less the steps
  Rescaling rescaling;
};

template <int kFirst, bool kIsFull>
[[gnu::always_inline]] inline void LoadQuad(const int8_t* from, int stride, int pixels) {
  if constexpr (kIsFull) {
    SIMD("vld.b.s.xx.m v%0, %1, %2", : : "n"(kFirst), "r"(from), "r"(stride));
  } else {
    SIMD("vld.b.x v%0, %1", : : "n"(kFirst), "r"(from));
    if (pixels < 2) return;
    SIMD("vld.b.x v%0, %1", : : "n"(kFirst + 1), "r"(from + stride));
    if (pixels < 3) return;
    SIMD("vld.b.x v%0, %1", : : "n"(kFirst + 2), "r"(from + 2 * stride));
    if (pixels < 4) return;
    SIMD("vld.b.x v%0, %1", : : "n"(kFirst + 3), "r"(from + 3 * stride));
  }
}

// Stores the first `bytes` of each of the first `pixels` quarters of a register.
template <int kFrom, int kSpare, bool kIsFull>
[[gnu::always_inline]] inline void StoreQuad(int8_t* to, int stride, int pixels, int bytes) {
  if constexpr (kIsFull) {
    SIMD("vstq.b.s.xx v%0, %1, %2", : : "n"(kFrom), "r"(to), "r"(stride));
  } else {
    if (bytes <= 0) return;
    SIMD("vst.b.l.xx v%0, %1, %2", : : "n"(kFrom), "r"(to), "r"(bytes));
    if (pixels < 2) return;
    SIMD("vsliden.w.2.vv v%0, v%1, v%1", : : "n"(kSpare), "n"(kFrom));
    SIMD("vst.b.l.xx v%0, %1, %2", : : "n"(kSpare), "r"(to + stride), "r"(bytes));
    if (pixels < 3) return;
    SIMD("vsliden.w.4.vv v%0, v%1, v%1", : : "n"(kSpare + 1), "n"(kFrom));
    SIMD("vst.b.l.xx v%0, %1, %2", : : "n"(kSpare + 1), "r"(to + 2 * stride), "r"(bytes));
    if (pixels < 4) return;
    SIMD("vsliden.w.4.vv v%0, v%1, v%1", : : "n"(kSpare + 2), "n"(kSpare));
    SIMD("vst.b.l.xx v%0, %1, %2", : : "n"(kSpare + 2), "r"(to + 3 * stride), "r"(bytes));
  }
}

template <int kFirst>
[[gnu::always_inline]] inline const int8_t* LoadWeights(const int8_t* from, uint32_t chunk) {
  SIMD("vld.b.x.m v%0, %1", : : "n"(kFirst), "r"(from));
  if (chunk & 4) SIMD("vld.b.x.m v%0, %1", : : "n"(kFirst + 4), "r"(from + 4 * kRegisterBytes));
  return from + (chunk % 8 + 1) * kRegisterBytes;
}

// Data is loaded before weights. That holds issue back until the last aconv on these registers has
// ended, without which the engine can deadlock.
template <int kFirst, bool kIsFull>
[[gnu::always_inline]] inline void MultiplyChunk(const int8_t* first, const int8_t* second,
                                                 int stride, int pixels, uint32_t chunk,
                                                 uint32_t command, const int8_t*& weights,
                                                 bool has_weights) {
  LoadQuad<kFirst, kIsFull>(first + chunk / 8, stride, pixels);
  LoadQuad<kFirst + 4, kIsFull>(second + chunk / 8, stride, pixels);
  if (!has_weights) weights = LoadWeights<kFirst + 8>(weights, chunk);
  command |= chunk % 8 << 7;
  SIMD("aconv.vxv v48, v%0, %1, v%2", : : "n"(kFirst), "r"(command), "n"(kFirst + 8));
}

// Takes each block in turn over a strip. A tile is rescaled and stored while the engine works on
// the next. The weights of up to two chunks are resident: they stay in their registers. The last
// block of eight or more channels overlaps the one before, so that it is full.
template <typename T, bool kIsFull, bool kIsShort, bool kIsResident>
[[gnu::noinline]] void RunBlocks(const Engine& args, const EnginePass& pass, const Quad* begin,
                                 const Quad* end) {
  constexpr int kBlockBytes = kBlockChannels * sizeof(T);
  Rescaling how = args.rescaling;
  const uint32_t command = args.command;
  const uint32_t* const chunks = args.chunks + pass.first_chunk;
  const uint32_t* const chunks_end = chunks + pass.chunk_count;
  uint32_t chunk0 = chunks[0], chunk1 = chunks[1];
  const int input_stride = pass.line.input_stride, output_stride = pass.line.output_stride;
  const int pixels = pass.line.count, bytes = pass.channels * sizeof(T);
  const int plane_bytes = args.staging.plane_bytes;
  const int8_t* block = static_cast<const int8_t*>(args.blocks) + pass.first_block;
  const int8_t* rest = nullptr;
  const Quad* quad = begin;
  const int8_t* first = quad[0].input;
  const int8_t* second = sizeof(T) == 1 ? quad[1].input : first + plane_bytes;
  int8_t *first_output = nullptr, *second_output = nullptr;
  const auto store = [&]() __attribute__((always_inline)) {
    const int rest_bytes = bytes - 8 * (sizeof(T) - 1);
    StoreQuad<60, 44, kIsFull>(first_output, output_stride, pixels, bytes < 8 ? bytes : 8);
    StoreQuad<61, 56, kIsFull>(sizeof(T) == 1 ? second_output : first_output + 8, output_stride,
                               pixels, rest_bytes < 8 ? rest_bytes : 8);
  };
  for (int place = 0;;) {
    const int8_t* weights = block;
    // Or the compiler works out all that follows from these beforehand, and spills it.
    asm("" : "+r"(chunk0), "+r"(chunk1), "+r"(how.limits));
    const auto multiply = [&](auto run, uint32_t chunk) __attribute__((always_inline)) {
      run(first, second, input_stride, pixels, chunk, command, weights,
          kIsResident && quad != begin);
    };
    multiply(MultiplyChunk<0, kIsFull>, chunk0);
    OrderMemory();
    const Quad* const next = quad + 2 / sizeof(T) < end ? quad + 2 / sizeof(T) : begin;
    int8_t* const first_due = quad[0].output;
    int8_t* const second_due = sizeof(T) == 1 ? quad[1].output : nullptr;
    const int8_t* const next_first = next[0].input;
    const int8_t* const next_second = sizeof(T) == 1 ? next[1].input : nullptr;
    [[maybe_unused]] uint32_t even = kIsResident ? 0 : chunks[2];
    OrderMemory();
    if (first_output) RescaleSums<T, kIsShort>(how, rest);
    if (!kIsResident || chunks + 1 != chunks_end) multiply(MultiplyChunk<16, kIsFull>, chunk1);
    if (first_output) store();
    first_output = first_due + place;
    if constexpr (sizeof(T) == 1) second_output = second_due + place;
    if constexpr (!kIsResident) {
      for (const uint32_t* chunk = chunks + 3;; chunk += 2) {
        const uint32_t odd = chunk[0];
        OrderMemory();
        multiply(MultiplyChunk<0, kIsFull>, even);
        if (chunk == chunks_end) break;
        even = chunk[1];
        OrderMemory();
        multiply(MultiplyChunk<16, kIsFull>, odd);
        if (chunk + 1 == chunks_end) break;
      }
    }
    if (quad == begin) rest = LoadRescaleTable(weights);
    SIMD("vcget v48");
    quad = next, first = next_first, second = sizeof(T) == 1 ? next_second : first + plane_bytes;
    if (quad != begin) continue;
    const int left = bytes - kBlockBytes - place;
    if (left <= 0) break;
    place += left < kBlockBytes ? left : kBlockBytes;
    block = rest + RescaleTableBytes(kIsShort ? kShort : how.method) - RescaleTableBytes(kShort);
  }
  RescaleSums<T, kIsShort>(how, rest);
  store();
}

template <typename T>
[[gnu::noinline]] void RunStrip(const Engine& args, const EnginePass& pass, Quad* quads,
                                int count) {
  static constexpr decltype(&RunBlocks<T, false, false, false>) kVariants[] = {
      RunBlocks<T, false, false, false>, RunBlocks<T, false, false, true>,
      RunBlocks<T, false, true, false>,  RunBlocks<T, false, true, true>,
      RunBlocks<T, true, false, false>,  RunBlocks<T, true, false, true>,
      RunBlocks<T, true, true, false>,   RunBlocks<T, true, true, true>};
  const bool is_full = pass.line.count >= kQuadPixels && pass.channels >= kBlockChannels;
  const int variant = 4 * is_full + 2 * (args.rescaling.method == kShort) + (pass.chunk_count <= 2);
  quads[count] = quads[count - 1];  // completes an odd tile
  kVariants[variant](args, pass, quads, quads + count);
}

// The last quad of a line of four or more pixels overlaps the one before, so that it is full.
template <typename T>
void RunPass(const Engine& args, const EnginePass& pass, const int8_t* input, int8_t* output) {
  Quad quads[kLongestStrip + 1];
  const PixelAxis outer = pass.outer, middle = pass.middle, line = pass.line;
  const int last = line.count > kQuadPixels ? line.count - kQuadPixels : 0, strip = pass.strip;
  output += pass.first_output;
  input += pass.first_input;
  const int per_line = (line.count + kQuadPixels - 1) / kQuadPixels;
  const int input_step = kQuadPixels * line.input_stride;
  const int output_step = kQuadPixels * line.output_stride;
  int count = 0;
  for (int i = 0; i < outer.count; ++i) {
    for (int j = 0; j < middle.count; ++j) {
      const Quad start = {input + i * outer.input_stride + j * middle.input_stride,
                          output + i * outer.output_stride + j * middle.output_stride};
      Quad next = start;
      for (int left = per_line; left > 0;) {
        const int taken = left < strip - count ? left : strip - count;
        Quad* const end = quads + count + taken;
#pragma GCC unroll 1
        for (Quad* quad = quads + count; quad != end; ++quad) {
          *quad = next;
          next = {next.input + input_step, next.output + output_step};
        }
        count += taken, left -= taken;
        if (!left) {
          end[-1] = {start.input + last * line.input_stride,
                     start.output + last * line.output_stride};
        }
        if (count < strip) continue;
        RunStrip<T>(args, pass, quads, count);
        count = 0;
      }
    }
  }
  if (count) RunStrip<T>(args, pass, quads, count);
}

template <typename In, typename Out>
void RunEngine(const Engine& engine, const In* input, Out* output) {
  OrderMemory();
  const void* plan = engine.plan;
  for (int tiles = engine.tile_count; tiles > 0; --tiles) {
    const int8_t* bytes = reinterpret_cast<const int8_t*>(input);
    if (engine.staging.scratch) {
      const auto* const tile = static_cast<const StagedTile*>(plan);
      bytes = Stage<Out>(engine.staging, *tile, input);
      plan = tile + 1;
    }
    const auto* pass = static_cast<const EnginePass*>(plan);
    for (int left = engine.pass_count; left > 0; --left, ++pass) {
      RunPass<Out>(engine, *pass, bytes, reinterpret_cast<int8_t*>(output));
    }
    plan = pass;
  }
  OrderMemory();
}

}  // namespace kelvin

struct EngineConvArgs {
  const Tensor* input;
  const Tensor* output;
  kelvin::Engine engine;
};

template <typename T>
void EngineConv(const EngineConvArgs& args) {
  kelvin::RunEngine(args.engine, args.input->data<T>(), args.output->mutable_data<T>());
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_CONV_H_
