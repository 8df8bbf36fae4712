// The loops of the instructions that work element by element. An operation is a function of `a`
// from vs2, `b` from vs1 or a scalar, and the old value of the result. Each is extended as its
// element type says, and the result is truncated.
#ifndef KBENCH_SIM_ISA_VECTOR_LANES_H_
#define KBENCH_SIM_ISA_VECTOR_LANES_H_

#include "isa/vector.h"

// The forms that an instruction has.
constexpr uint32_t kV = 1 << kIvv | 1 << kMvv | 1 << kFvv, kX = 1 << kIvx | 1 << kMvx | 1 << kFvf,
                   kI = 1 << kIvi;
constexpr uint32_t kVX = kV | kX, kVXI = kVX | kI;

template <typename T>
constexpr int kWidthOf = sizeof(T) / 2;

// `value` shifted right, and rounded as vxrm says.
inline int64_t RoundedShift(int64_t value, uint32_t bits, uint32_t vxrm) {
  if (bits == 0) return value;
  const int64_t half = int64_t{1} << (bits - 1), kept = value >> bits;
  switch (vxrm) {
    case 0: return (value + half) >> bits;
    case 1: return (value + half - 1 + (kept & 1)) >> bits;
    case 2: return kept;
    default: return kept | ((value & (2 * half - 1)) != 0);
  }
}

template <typename T>
int64_t Saturate(int64_t value, Hart& hart) {
  constexpr int64_t kValues = int64_t{1} << 8 * sizeof(T);
  constexpr int64_t kLeast = static_cast<T>(-1) < 0 ? -kValues / 2 : 0;
  if (value >= kLeast && value < kLeast + kValues) return value;
  hart.vxsat = 1;
  return value < kLeast ? kLeast : kLeast + kValues - 1;
}

class Lanes {
 public:
  explicit Lanes(const VectorOp& op) : op_(op) {}

  template <typename D, typename A, typename B, typename F>
  bool Map(uint32_t forms, F f) {
    if constexpr (kWidthOf<D> > kWidest || kWidthOf<A> > kWidest) {
      return false;
    } else {
      if (!Prepare(forms, kWidthOf<D>, kWidthOf<A>)) return false;
      Apply<D, A, B>(op_.Register(op_.vd), op_.Register(op_.vs2), b_, f);
      return true;
    }
  }

  // The vs1 field picks the operation, so `f` has only `a`.
  template <typename D, typename A, typename F>
  bool MapUnary(F f) {
    const Group result = op_.GroupAt(op_.vd, kWidthOf<D> - op_.width);
    if (!op_.has_vector_operand() || !op_.CanWrite(result) ||
        !op_.GroupAt(op_.vs2, kWidthOf<A> - op_.width).CanFeed(result)) {
      return false;
    }
    const uint8_t* source = op_.Register(op_.vs2);
    Apply<D, A, A>(op_.Register(op_.vd), source, source, [&](A a, A, D) { return f(a); });
    return true;
  }

  // The result is a mask.
  template <typename T, typename F>
  bool Compare(uint32_t forms, F f) {
    if (!Prepare(forms, kMaskWidth, op_.width)) return false;
    uint8_t *d = op_.Register(op_.vd), *a = op_.Register(op_.vs2);
    for (uint32_t i = 0; i < op_.vl; ++i) {
      if (op_.IsActive(i)) SetBit(d, i, f(Element<T>(a, i), Element<T>(b_, i)));
    }
    return true;
  }

  // Here v0 masks nothing: its bit is the third operand.
  template <typename F>
  bool MapWithCarry(uint32_t forms, int result_width, F f) {
    if (!Prepare(forms, result_width, op_.width)) return false;
    uint8_t *d = op_.Register(op_.vd), *a = op_.Register(op_.vs2);
    for (uint32_t i = 0; i < op_.vl; ++i) {
      const int64_t result = f(UnsignedElement(a, i, op_.width), UnsignedElement(b_, i, op_.width),
                               op_.is_masked && Bit(op_.hart.v, i));
      if (result_width == kMaskWidth) {
        SetBit(d, i, result >> (8 << op_.width));
      } else {
        SetTruncated(d, i, result_width, static_cast<uint32_t>(result));
      }
    }
    return true;
  }

 private:
  // Checks the operands, and makes a scalar one look like a vector.
  [[gnu::noinline]] bool Prepare(uint32_t forms, int result_width, int source_width) {
    const bool gives_mask = result_width == kMaskWidth;
    const Group result =
        gives_mask ? MaskGroup(op_.vd) : op_.GroupAt(op_.vd, result_width - op_.width);
    if (!(forms >> op_.form & 1) || !(gives_mask || op_.CanWrite(result)) ||
        !op_.GroupAt(op_.vs2, source_width - op_.width).CanFeed(result)) {
      return false;
    }
    if (op_.has_vector_operand()) {
      b_ = op_.Register(op_.vs1);
      return op_.GroupAt(op_.vs1).CanFeed(result);
    }
    // A shift takes its immediate as unsigned, but uses at most five bits, so that is the same.
    const uint32_t scalar = op_.Scalar();
    const uint32_t word = op_.width == 0   ? (scalar & 0xFF) * 0x01010101
                          : op_.width == 1 ? (scalar & 0xFFFF) * 0x00010001
                                           : scalar;
    const uint32_t block[] = {word, word, word, word};
    for (uint32_t at = 0; at < op_.vl << op_.width; at += sizeof(block)) {
      memcpy(repeated_ + at, block, sizeof(block));
    }
    b_ = repeated_;
    return true;
  }

  template <typename D, typename A, typename B, typename F>
  void Apply(uint8_t* d, const uint8_t* a, const uint8_t* b, F f) const {
    const uint8_t* mask = op_.is_masked ? op_.hart.v : nullptr;
    auto compute = [&](size_t i) {
      SetElement(d, i, static_cast<D>(f(Element<A>(a, i), Element<B>(b, i), Element<D>(d, i))));
    };
    const size_t count = op_.vl;
    if (mask) {
      for (uint32_t i = 0; i < count; ++i) {
        if (Bit(mask, i)) compute(i);
      }
    } else {
      // Vectors are short, so unrolling would only lengthen the build.
#pragma clang loop interleave_count(1) unroll(disable)
      for (size_t i = 0; i < count; ++i) compute(i);
    }
  }

  const VectorOp& op_;
  const uint8_t* b_;
  alignas(16) uint8_t repeated_[kMaxVlen];
};

#endif  // KBENCH_SIM_ISA_VECTOR_LANES_H_
