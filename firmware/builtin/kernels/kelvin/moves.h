// Every operator that only moves bytes, as strided copies and fills that were planned at build
// time.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_MOVES_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_MOVES_H_

#include "builtin/kernels/kelvin/simd.h"
#include "builtin/kernels/kelvin/warm.h"
#include "builtin/tensor.h"

namespace kbench {

struct KelvinMovesArgs {
  int count;
  const int32_t* plan;           // `count` moves: each its MoveFields, then its loops' LoopFields
  const Tensor* const* tensors;  // the places that moves name by number
  void* storage;                 // place -1: a variable, or scratch
};

namespace kelvin::moves {

enum MoveField { kKind, kSource, kFrom, kTarget, kTo, kRunBytes, kLoops, kMoveFields };
enum LoopField { kTurns, kFromStride, kToStride, kLoopFields };  // outermost loop first
// What a run of bytes is made of. A fill has no source, and keeps its byte in kFrom.
enum Kind { kCopy, kRepeatByte, kRepeatHalf, kFill };

constexpr int kGroupBytes = 4 * kRegisterBytes;

[[gnu::always_inline]] inline void CopyRun(const uint8_t* from, uint8_t* to, int bytes) {
  for (; bytes >= 2 * kGroupBytes; bytes -= 2 * kGroupBytes) {
    SIMD("vld.b.p.x.m v0, %0", : "+r"(from));
    SIMD("vld.b.p.x.m v4, %0", : "+r"(from));
    Warm<2 * kGroupBytes>(to);
    SIMD("vst.b.p.x.m v0, %0", : "+r"(to));
    SIMD("vst.b.p.x.m v4, %0", : "+r"(to));
  }
  for (; bytes > 0; bytes -= kGroupBytes) {
    SIMD("vld.b.lp.xx.m v8, %0, %1", : "+r"(from) : "r"(bytes));
    SIMD("vst.b.lp.xx.m v8, %0, %1", : "+r"(to) : "r"(bytes));
  }
}

// Repeats what v0 to v3 hold.
[[gnu::always_inline]] inline void FillRun(uint8_t* to, int bytes) {
  if (bytes <= kRegisterBytes) {
    SIMD("vst.b.l.xx v0, %0, %1", : : "r"(to), "r"(bytes));
    return;
  }
  for (; bytes > 0; bytes -= kGroupBytes) SIMD("vst.b.lp.xx.m v0, %0, %1", : "+r"(to) : "r"(bytes));
}

inline void InnerLoop(int kind, const int32_t* loop, const uint8_t* from, uint8_t* to, int bytes) {
  int turns = loop[kTurns];
  const int from_stride = loop[kFromStride], to_stride = loop[kToStride];
  if (kind == kCopy && bytes <= kRegisterBytes) {
    // Four at a time, since a register can be loaded again only once it is stored.
    for (; turns >= 4; turns -= 4, from += 4 * from_stride, to += 4 * to_stride) {
      SIMD("vld.b.l.xx v0, %0, %1", : : "r"(from), "r"(bytes));
      SIMD("vld.b.l.xx v1, %0, %1", : : "r"(from + from_stride), "r"(bytes));
      SIMD("vld.b.l.xx v2, %0, %1", : : "r"(from + 2 * from_stride), "r"(bytes));
      SIMD("vld.b.l.xx v3, %0, %1", : : "r"(from + 3 * from_stride), "r"(bytes));
      SIMD("vst.b.l.xx v0, %0, %1", : : "r"(to), "r"(bytes));
      SIMD("vst.b.l.xx v1, %0, %1", : : "r"(to + to_stride), "r"(bytes));
      SIMD("vst.b.l.xx v2, %0, %1", : : "r"(to + 2 * to_stride), "r"(bytes));
      SIMD("vst.b.l.xx v3, %0, %1", : : "r"(to + 3 * to_stride), "r"(bytes));
    }
  }
  for (; turns > 0; --turns, from += from_stride, to += to_stride) {
    if (kind == kCopy) {
      CopyRun(from, to, bytes);
      continue;
    }
    if (kind == kRepeatByte) SIMD("vdup.b.x.m v0, %0", : : "r"(*from));
    if (kind == kRepeatHalf) SIMD("vdup.h.x.m v0, %0", : : "r"(from[0] | from[1] << 8));
    FillRun(to, bytes);
  }
}

[[gnu::noinline]] inline void Loops(int kind, const int32_t* loop, int depth, const uint8_t* from,
                                    uint8_t* to, int bytes) {
  static constexpr int32_t kOnce[kLoopFields] = {1, 0, 0};
  if (depth <= 1) return InnerLoop(kind, depth ? loop : kOnce, from, to, bytes);
  const int from_stride = loop[kFromStride], to_stride = loop[kToStride];
  for (int turns = loop[kTurns]; turns > 0; --turns, from += from_stride, to += to_stride) {
    Loops(kind, loop + kLoopFields, depth - 1, from, to, bytes);
  }
}

inline uint8_t* Place(const KelvinMovesArgs& args, int number) {
  return number < 0 ? static_cast<uint8_t*>(args.storage)
                    : args.tensors[number]->mutable_data<uint8_t>();
}

}  // namespace kelvin::moves

template <typename = void>
void KelvinMoves(const KelvinMovesArgs& args) {
  using namespace kelvin::moves;
  const int32_t* move = args.plan;
  for (int left = args.count; left > 0; --left) {
    const int kind = move[kKind], depth = move[kLoops], bytes = move[kRunBytes];
    uint8_t* to = Place(args, move[kTarget]) + move[kTo];
    const uint8_t* from = kind == kFill ? to : Place(args, move[kSource]) + move[kFrom];
    if (kind == kFill) SIMD("vdup.b.x.m v0, %0", : : "r"(move[kFrom]));
    if (kind == kCopy && depth == 0) {
      CopyRun(from, to, bytes);
    } else {
      Loops(kind, move + kMoveFields, depth, from, to, bytes);
    }
    move += kMoveFields + depth * kLoopFields;
  }
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_MOVES_H_
