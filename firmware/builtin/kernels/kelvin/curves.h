// LOGISTIC, TANH and the other curves. The SIMD unit cannot gather, so scalar code reads tables.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_CURVES_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_CURVES_H_

#include "builtin/kernels/kelvin/blocks.h"

namespace kbench {

struct KelvinLookUpArgs {
  const Tensor* input;
  const Tensor* output;
  int count;
  const uint8_t* table;  // the output for each input, by its bits
};

namespace kelvin {

struct Sigmoid {
  bool is_tanh;
  int32_t multiplier, shift;  // as in TableSigmoidArgs
  const int32_t* segments;    // 256 of: slope << 16 | height above the centre
  void* scratch;              // a block of words
};

}  // namespace kelvin

struct KelvinSigmoidArgs {
  const Tensor* input;
  const Tensor* output;
  int count;
  kelvin::Sigmoid curve;
};

template <typename T>
void KelvinLookUp(const KelvinLookUpArgs& args) {
  static_assert(sizeof(T) == 1);
  // The cache serves one access a cycle, so elements come and go four at a time.
  using Word [[gnu::may_alias]] = uint32_t;
  const uint8_t* const table = args.table;
  const auto look_up = [table](uint32_t x) -> uint32_t {
    return table[x & 255] | table[x >> 8 & 255] << 8 | table[x >> 16 & 255] << 16 |
           uint32_t{table[x >> 24]} << 24;
  };
  const Word* input = args.input->data<Word>();
  Word* output = args.output->mutable_data<Word>();
  int count = args.count;
  for (; count >= 8; count -= 8, input += 2, output += 2) {
    const uint32_t first = look_up(input[0]), second = look_up(input[1]);
    output[0] = first;
    output[1] = second;
  }
  for (int i = 0; i < count; ++i) {
    reinterpret_cast<uint8_t*>(output)[i] = table[reinterpret_cast<const uint8_t*>(input)[i]];
  }
}

namespace kelvin::blocks {

// Replaces each of a block's byte offsets into `table` by the word there. Only the lanes that hold
// the first `count` elements of a widened int16 block are sure to be.
template <int kWords>
inline void Gather(const int32_t* table, int32_t* scratch, int count) {
  int32_t* at = scratch;
  SIMD("vst.w.p.x.m v%1, %0", : "+r"(at) : "n"(kWords));
  SIMD("vst.w.p.x.m v%1, %0", : "+r"(at) : "n"(kWords + 4));
  SIMD("vst.w.p.x.m v%1, %0", : "+r"(at) : "n"(kWords + 8));
  SIMD("vst.w.p.x.m v%1, %0", : "+r"(at) : "n"(kWords + 12));
  OrderMemory();
  const auto entry = [table](int32_t offset) {
    return *reinterpret_cast<const int32_t*>(reinterpret_cast<const char*>(table) + offset);
  };
  const auto replace = [entry](int32_t* at) __attribute__((always_inline)) {
    const int32_t a = entry(at[0]), b = entry(at[1]), c = entry(at[2]), d = entry(at[3]);
    const int32_t e = entry(at[4]), f = entry(at[5]), g = entry(at[6]), h = entry(at[7]);
    at[0] = a, at[1] = b, at[2] = c, at[3] = d, at[4] = e, at[5] = f, at[6] = g, at[7] = h;
  };
  // Each half of the block is its even elements, and then its odd ones.
  for (int done = 0; done < count && done < kBlock; done += 16) {
    at = scratch + done / 64 * 64 + done % 64 / 2;
    replace(at);
    replace(at + 32);
  }
  OrderMemory();
  SIMD("vld.w.p.x.m v%1, %0", : "+r"(scratch) : "n"(kWords));
  SIMD("vld.w.p.x.m v%1, %0", : "+r"(scratch) : "n"(kWords + 4));
  SIMD("vld.w.p.x.m v%1, %0", : "+r"(scratch) : "n"(kWords + 8));
  SIMD("vld.w.p.x.m v%1, %0", : "+r"(scratch) : "n"(kWords + 12));
}

constexpr int kSegment = 48;

// From the segments in kSegment and the distances along them in kLeft, to heights in kLeft. A
// segment is 2^step_bits long, and heights gain as many bits before they lose `shift`.
[[gnu::always_inline]] inline void Interpolate(int step_bits, int shift) {
  KELVIN_BLOCK_VX("vsra.w", kRight, kSegment, 16);
  KELVIN_BLOCK_VX("vand.w", kSegment, kSegment, 0xFFFF);
  KELVIN_BLOCK_VX("vmul.w", kSegment, kSegment, 1 << step_bits);
  KELVIN_BLOCK_VV("vmacc.w", kSegment, kLeft, kRight);
  KELVIN_BLOCK_VX("vsha.w.r", kLeft, kSegment, shift);
}

// The arithmetic of MapThroughTable.
[[gnu::noinline]] inline void Squash(const Sigmoid curve, const int16_t* input, int16_t* output,
                                     int count) {
  using T = int16_t;
  constexpr int kSign = 32;
  const int step_bits = curve.is_tanh ? 8 : 9;
  const Term position = {0, curve.multiplier, {1, -1, curve.shift}};
  for (; count > 0; count -= kBlock) {
    Load<T, kStoredLeft>(input, count);
    Widen<T, kRight, kStoredLeft, kSpare>(position);
    ShiftRight<kRight>(position.scaling);
    KELVIN_BLOCK_VX("vabsd.w", kLeft, kRight, 0);
    KELVIN_BLOCK_VX("vsrl.w", kSegment, kLeft, step_bits);
    KELVIN_BLOCK_VX("vmin.w", kSegment, kSegment, 255);
    KELVIN_BLOCK_VX("vmul.w", kSegment, kSegment, 4);
    KELVIN_BLOCK_VX("vsra.w", kSign, kRight, 31);
    KELVIN_BLOCK_VX("vor.w", kSign, kSign, 1);
    KELVIN_BLOCK_VX("vand.w", kLeft, kLeft, (1 << step_bits) - 1);
    Gather<kSegment>(curve.segments, static_cast<int32_t*>(curve.scratch), count);
    Interpolate(step_bits, curve.is_tanh ? 8 : 10);
    KELVIN_BLOCK_VV("vmul.w", kLeft, kLeft, kSign);
    Narrow<T>({{1, -1, 0}, curve.is_tanh ? 0 : 0x4000, kLowest<T>, kHighest<T>});
    Store(output, count);
  }
  OrderMemory();
}

}  // namespace kelvin::blocks

template <typename T>
void KelvinSigmoid(const KelvinSigmoidArgs& args) {
  kelvin::blocks::Squash(args.curve, args.input->data<T>(), args.output->mutable_data<T>(),
                         args.count);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_CURVES_H_
