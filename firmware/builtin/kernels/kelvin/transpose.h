// The transposes whose runs are single elements of up to four bytes, by zipping registers.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_TRANSPOSE_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_TRANSPOSE_H_

#include "builtin/kernels/kelvin/simd.h"
#include "builtin/tensor.h"

namespace kbench {

namespace kelvin {

// The source has `rows` rows of `columns` elements, and the target the other way round. Strides lie
// between rows, in bytes.
struct Turn {
  int rows, columns, from_stride, to_stride;
};

namespace transpose {

template <typename T>
constexpr int kLanes = kRegisterBytes / sizeof(T);

template <int kRegister, int kEnd>
[[gnu::always_inline]] inline void LoadRows(const uint8_t* from, int stride, int rows, int bytes) {
  SIMD("vld.b.l.xx v%0, %1, %2", : : "n"(kRegister), "r"(from), "r"(bytes));
  if constexpr (kRegister + 1 < kEnd) {
    if (rows > 1) LoadRows<kRegister + 1, kEnd>(from + stride, stride, rows - 1, bytes);
  }
}

template <int kRegister, int kEnd>
[[gnu::always_inline]] inline void StoreRows(uint8_t* to, int stride, int rows, int bytes) {
  SIMD("vst.b.l.xx v%0, %1, %2", : : "n"(kRegister), "r"(to), "r"(bytes));
  if constexpr (kRegister + 1 < kEnd) {
    if (rows > 1) StoreRows<kRegister + 1, kEnd>(to + stride, stride, rows - 1, bytes);
  }
}

// Zips a square's upper half with its lower, from v0 to v32 or back. That rotates the bits of each
// element's position by one, so it is transposed once those of the row have gone round.
template <typename T, int kFrom, int kRounds, int kGroup = 0>
[[gnu::always_inline]] inline void Shuffle() {
  constexpr int kTo = 32 - kFrom, kHalf = kLanes<T> / 2;
  SIMD_FOR(T, "vzip", ".vv.m v%0, v%1, v%2", : : "n"(kTo + 2 * kGroup), "n"(kFrom + kGroup),
           "n"(kFrom + kHalf + kGroup));
  if constexpr (kGroup + 4 < kHalf) {
    Shuffle<T, kFrom, kRounds, kGroup + 4>();
  } else if constexpr (kRounds > 1) {
    Shuffle<T, kTo, kRounds - 1>();
  }
}

// Two rows that become one run, as in a shuffle of channels.
template <typename T>
[[gnu::always_inline]] inline void ZipRows(const Turn& turn, const uint8_t* from, uint8_t* to) {
  for (int bytes = turn.columns * sizeof(T); bytes > 0; bytes -= kRegisterBytes) {
    SIMD("vld.b.l.xx v1, %0, %1", : : "r"(from + turn.from_stride), "r"(bytes));
    SIMD("vld.b.lp.xx v0, %0, %1", : "+r"(from) : "r"(bytes));
    SIMD_FOR(T, "vzip", ".vv v2, v0, v1");
    SIMD("vst.b.lp.xx v2, %0, %1", : "+r"(to) : "r"(2 * bytes));
    if (2 * bytes <= kRegisterBytes) return;
    SIMD("vst.b.lp.xx v3, %0, %1", : "+r"(to) : "r"(2 * bytes - kRegisterBytes));
  }
}

}  // namespace transpose

// A square at a time. It overwrites every register.
template <typename T>
[[gnu::noinline]] void TurnMatrix(const Turn turn, const uint8_t* from, uint8_t* to) {
  using namespace transpose;
  constexpr int kSide = kLanes<T>, kRounds = __builtin_ctz(kSide), kResult = kRounds % 2 * 32;
  for (int x = 0; x < turn.columns; x += kSide) {
    for (int y = 0; y < turn.rows; y += kSide) {
      int rows = turn.rows - y, columns = turn.columns - x;
      // Or the compiler works out each row's test beforehand, and spills them.
      asm("" : "+r"(rows), "+r"(columns));
      LoadRows<0, kSide>(from + y * turn.from_stride + x * sizeof(T), turn.from_stride, rows,
                         columns * sizeof(T));
      Shuffle<T, 0, kRounds>();
      StoreRows<kResult, kResult + kSide>(to + x * turn.to_stride + y * sizeof(T), turn.to_stride,
                                          columns, rows * sizeof(T));
    }
  }
}

}  // namespace kelvin

struct KelvinTransposeArgs {
  struct Loop {
    int turns, from_stride, to_stride;
  };

  const Tensor* input;
  const Tensor* output;
  Loop loops[3];  // over the matrices, the outermost first
  kelvin::Turn turn;
};

template <typename T>
void KelvinTranspose(const KelvinTransposeArgs& args) {
  const KelvinTransposeArgs::Loop outer = args.loops[0], middle = args.loops[1],
                                  inner = args.loops[2];
  const kelvin::Turn turn = args.turn;
  const bool is_zip = turn.rows == 2 && turn.to_stride == 2 * sizeof(T);
  for (int i = 0; i < outer.turns; ++i) {
    for (int j = 0; j < middle.turns; ++j) {
      const uint8_t* from =
          args.input->data<uint8_t>() + i * outer.from_stride + j * middle.from_stride;
      uint8_t* to =
          args.output->mutable_data<uint8_t>() + i * outer.to_stride + j * middle.to_stride;
      for (int k = 0; k < inner.turns; ++k, from += inner.from_stride, to += inner.to_stride) {
        if (is_zip) {
          kelvin::transpose::ZipRows<T>(turn, from, to);
        } else {
          kelvin::TurnMatrix<T>(turn, from, to);
        }
      }
    }
  }
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_TRANSPOSE_H_
