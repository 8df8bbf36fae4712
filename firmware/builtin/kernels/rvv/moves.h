// Every operator that only moves bytes, as strided copies and fills that were planned at build
// time.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_MOVES_H_
#define KBENCH_BUILTIN_KERNELS_RVV_MOVES_H_

#include "builtin/kernels/rvv/runs.h"

namespace kbench {

struct VectorMovesArgs {
  int count;
  const int32_t* plan;           // `count` moves: each its Fields, then its loops' LoopFields
  const Tensor* const* tensors;  // the places that moves name by number
  void* storage;                 // place -1: a variable
};

namespace moves {

enum Field { kKind, kSource, kFrom, kTarget, kTo, kBytes, kLoops, kFields };
enum LoopField { kTurns, kFromStride, kToStride, kLoopFields };  // outermost loop first
// A copy moves a run of bytes on each turn. So does a fill, which keeps its byte in kFrom. A
// strided move has elements of 1, 2 or 4 bytes, and its innermost loop runs along the lanes.
enum Kind { kCopy, kFill, kStrided };

struct Loop {
  int turns = 1, from_stride = 0, to_stride = 0;

  template <typename Turn>
  [[gnu::always_inline]] void Run(const uint8_t* from, uint8_t* to, Turn turn) const {
    for (int left = turns; left > 0; --left, from += from_stride, to += to_stride) turn(from, to);
  }
};

inline Loop LoopAt(const int32_t* loop) {
  return {loop[kTurns], loop[kFromStride], loop[kToStride]};
}

// Each moves as many turns of `lanes` as fit four registers, and says how many that was.
inline size_t Carry(const uint8_t* from, uint8_t* to, Loop lanes) {
  const size_t vl = __riscv_vsetvl_e8m4(lanes.turns);
  __riscv_vsse8(to, lanes.to_stride, __riscv_vlse8_v_u8m4(from, lanes.from_stride, vl), vl);
  return vl;
}
inline size_t Carry(const uint16_t* from, uint16_t* to, Loop lanes) {
  const size_t vl = __riscv_vsetvl_e16m4(lanes.turns);
  __riscv_vsse16(to, lanes.to_stride, __riscv_vlse16_v_u16m4(from, lanes.from_stride, vl), vl);
  return vl;
}
inline size_t Carry(const uint32_t* from, uint32_t* to, Loop lanes) {
  const size_t vl = __riscv_vsetvl_e32m4(lanes.turns);
  __riscv_vsse32(to, lanes.to_stride, __riscv_vlse32_v_u32m4(from, lanes.from_stride, vl), vl);
  return vl;
}

template <typename T>
inline void Stride(const uint8_t* from, uint8_t* to, Loop lanes) {
  while (lanes.turns > 0) {
    const int done = Carry(reinterpret_cast<const T*>(from), reinterpret_cast<T*>(to), lanes);
    lanes.turns -= done, from += done * lanes.from_stride, to += done * lanes.to_stride;
  }
}

// The two innermost loops of a move.
inline void Plane(const int32_t* move, Loop outer, Loop inner, const uint8_t* from, uint8_t* to) {
  const size_t bytes = move[kBytes];
  const auto each = [&](auto turn) __attribute__((always_inline)) {
    outer.Run(from, to, [&](const uint8_t* row, uint8_t* copy) { inner.Run(row, copy, turn); });
  };
  if (move[kKind] == kCopy) return runs::WithCopier(bytes, each);
  if (move[kKind] == kFill) {
    const vuint8m4_t filler = __riscv_vmv_v_x_u8m4(move[kFrom], __riscv_vsetvlmax_e8m4());
    return each([&](const uint8_t*, uint8_t* run) {
      for (size_t done = 0, vl; done < bytes; done += vl) {
        vl = __riscv_vsetvl_e8m4(bytes - done);
        __riscv_vse8(run + done, filler, vl);
      }
    });
  }
  outer.Run(from, to, [&](const uint8_t* row, uint8_t* copy) {
    if (bytes == 1) return Stride<uint8_t>(row, copy, inner);
    if (bytes == 2) return Stride<uint16_t>(row, copy, inner);
    Stride<uint32_t>(row, copy, inner);
  });
}

[[gnu::noinline]] inline void Nest(const int32_t* move, const int32_t* loop, int depth,
                                   const uint8_t* from, uint8_t* to) {
  if (depth > 2) {
    return LoopAt(loop).Run(from, to, [&](const uint8_t* part, uint8_t* copy) {
      Nest(move, loop + kLoopFields, depth - 1, part, copy);
    });
  }
  const Loop inner = depth ? LoopAt(loop + (depth - 1) * kLoopFields) : Loop{};
  Plane(move, depth == 2 ? LoopAt(loop) : Loop{}, inner, from, to);
}

inline uint8_t* Place(const VectorMovesArgs& args, int number) {
  return number < 0 ? static_cast<uint8_t*>(args.storage)
                    : args.tensors[number]->mutable_data<uint8_t>();
}

}  // namespace moves

// For a plan of nothing but copies without loops.
template <typename = void>
void VectorCopies(const VectorMovesArgs& args) {
  using namespace moves;
  const int32_t* move = args.plan;
  for (int left = args.count; left > 0; --left, move += kFields) {
    runs::Copy(Place(args, move[kSource]) + move[kFrom], Place(args, move[kTarget]) + move[kTo],
               move[kBytes]);
  }
}

template <typename = void>
void VectorMoves(const VectorMovesArgs& args) {
  using namespace moves;
  const int32_t* move = args.plan;
  for (int left = args.count; left > 0; --left, move += kFields + move[kLoops] * kLoopFields) {
    uint8_t* const to = Place(args, move[kTarget]) + move[kTo];
    const uint8_t* from = move[kKind] == kFill ? to : Place(args, move[kSource]) + move[kFrom];
    Nest(move, move + kFields, move[kLoops], from, to);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_MOVES_H_
