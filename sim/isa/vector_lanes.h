// Makes the loops of an instruction from its operation, which is a lambda that captures nothing.
//
// An operation is a function of `a` from vs2, `b` from vs1 or a scalar, and the old value of the
// result. Each is extended as its element type says, and the result is truncated. If it rounds or
// sets flags, it takes a State before them. A State is made from the hart, and gathers the flags in
// a local, which a host's vector loop can do, until Commit(hart). If it says NeedsCare(), it has
// cut a corner that it should not have, and its results are dropped.
#ifndef KBENCH_SIM_ISA_VECTOR_LANES_H_
#define KBENCH_SIM_ISA_VECTOR_LANES_H_

#include "isa/vector.h"

// A loop that some host cannot vectorise is only slower there.
#pragma clang diagnostic ignored "-Wpass-failed"

// The forms that an instruction has. In a unary one, the vs1 field picks the operation.
constexpr uint32_t kV = 1 << kIvv | 1 << kMvv | 1 << kFvv, kX = 1 << kIvx | 1 << kMvx | 1 << kFvf;
constexpr uint32_t kI = 1 << kIvi, kVX = kV | kX, kVXI = kVX | kI, kUnary = kV | 1 << 8;

template <typename T>
constexpr int kWidthOf = sizeof(T) / 2;

// Whether the instruction has one of `forms`, and registers that suit those widths.
bool HasLegalOperands(const VectorOp& op, uint32_t forms, int result_width, int source_width);

inline bool IsMasked(const BoundVector& bound) { return !(bound.word >> 25 & 1); }

// 0 if `b` is a scalar, which every lane then reads as its element.
inline size_t StepOfB(const BoundVector& bound) { return (bound.word >> 12 & 7) <= kMvv; }

template <typename F, typename State, typename... Operands>
[[gnu::always_inline]] inline auto Operate(State& state, Operands... operands) {
  if constexpr (requires { F{}(operands...); }) {
    return F{}(operands...);
  } else {
    return F{}(state, operands...);
  }
}

template <typename State, typename D, typename A, typename B, typename F>
[[gnu::noinline]] Stop MapFrom(const BoundVector& bound, Hart& hart, size_t start) {
  State state(hart);
  uint8_t* const d = bound.d;
  const uint8_t *a = bound.a, *b = bound.b;
  const size_t count = hart.vl, step = StepOfB(bound);
  const bool is_masked = IsMasked(bound);
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = start; i < count; ++i) {
    if (is_masked && !Bit(hart.v, i)) continue;
    SetElement(d, i,
               static_cast<D>(
                   Operate<F>(state, Element<A>(a, i), Element<B>(b, i * step), Element<D>(d, i))));
  }
  state.Commit(hart);
  return Stop::kNone;
}

template <typename State, typename D, typename A, typename B, typename F>
Stop MapEach(const BoundVector& bound, Hart& hart, Memory&) {
  return MapFrom<State, D, A, B, F>(bound, hart, 0);
}

// Unmasked. A batch has a fixed size and is read before it is written, so the compiler can make it
// a few of the host's vector instructions, with no tests of length or overlap.
template <typename Quick, typename State, typename D, typename A, typename B, typename F,
          bool kIsScalar>
Stop MapBatches(const BoundVector& bound, Hart& hart, Memory&) {
  constexpr size_t kBatch = sizeof(D) == sizeof(A) ? 16 / sizeof(D) : 8;
  const Quick initial(hart);
  uint8_t* const d = bound.d;
  const uint8_t *a = bound.a, *b = bound.b;
  const B scalar = Element<B>(b, 0);
  const size_t count = hart.vl;
  size_t i = 0;
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i + kBatch <= count; i += kBatch) {
    Quick state = initial;
    D results[kBatch];
#pragma clang loop vectorize_width(kBatch) unroll(disable)
    for (size_t j = 0; j < kBatch; ++j) {
      results[j] = static_cast<D>(Operate<F>(state, Element<A>(a, i + j),
                                             kIsScalar ? scalar : Element<B>(b, i + j),
                                             Element<D>(d, i + j)));
    }
    if (state.NeedsCare()) break;
    state.Commit(hart);
    memcpy(d + i * sizeof(D), results, sizeof(results));
  }
  return i == count ? Stop::kNone : MapFrom<State, D, A, B, F>(bound, hart, i);
}

template <typename State, typename T, typename F>
Stop CompareEach(const BoundVector& bound, Hart& hart, Memory&) {
  State state(hart);
  const size_t count = hart.vl, step = StepOfB(bound);
  for (size_t i = 0; i < count; ++i) {
    if (IsMasked(bound) && !Bit(hart.v, i)) continue;
    SetBit(bound.d, i, Operate<F>(state, Element<T>(bound.a, i), Element<T>(bound.b, i * step)));
  }
  state.Commit(hart);
  return Stop::kNone;
}

// Here v0 masks nothing: its bit is the third operand.
template <typename T, bool kGivesCarry, typename F>
Stop CarryEach(const BoundVector& bound, Hart& hart, Memory&) {
  const size_t count = hart.vl, step = StepOfB(bound);
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < count; ++i) {
    const int64_t result = F{}(Element<T>(bound.a, i), Element<T>(bound.b, i * step),
                               IsMasked(bound) && Bit(hart.v, i));
    if constexpr (kGivesCarry) {
      SetBit(bound.d, i, result >> 8 * sizeof(T));
    } else {
      SetElement(bound.d, i, static_cast<T>(result));
    }
  }
  return Stop::kNone;
}

// In order. The total so far is the operation's `a`, and each element its `b`.
template <typename State, typename D, typename A, typename F>
Stop ReduceEach(const BoundVector& bound, Hart& hart, Memory&) {
  State state(hart);
  D total = Element<D>(bound.b, 0);
  const size_t count = hart.vl;
  auto take = [&](size_t i) {
    total = static_cast<D>(Operate<F>(state, total, Element<A>(bound.a, i), total));
  };
  if (IsMasked(bound)) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < count; ++i) {
      if (Bit(hart.v, i)) take(i);
    }
  } else {
#pragma clang loop interleave_count(1) unroll(disable)
    for (size_t i = 0; i < count; ++i) take(i);
  }
  if (count) SetElement(bound.d, 0, total);
  state.Commit(hart);
  return Stop::kNone;
}

// Each function checks the operands and picks a loop. It gives null if the instruction is reserved.
// Batches use Quick in place of State.
template <typename State, typename Quick = State>
struct Lanes {
  const VectorOp& op;
  const bool allows_batches = true;

  template <uint32_t kForms, typename D, typename A = D, typename B = A, typename F>
  Handler Map(F f) const {
    if constexpr (kWidthOf<D> <= kWidest && kWidthOf<A> <= kWidest) {
      const Handler each = MapSingly<kForms, D, A, B>(f);
      if (!each || op.is_masked || !allows_batches) return each;
      if constexpr (kForms & kV) {
        if (op.has_vector_operand()) return MapBatches<Quick, State, D, A, B, F, false>;
      }
      if constexpr (kForms & kX) return MapBatches<Quick, State, D, A, B, F, true>;
    }
    return nullptr;
  }

  // For what a host's vector unit cannot do, so that batches would only lengthen the build.
  template <uint32_t kForms, typename D, typename A = D, typename B = A, typename F>
  Handler MapSingly(F) const {
    if (!HasLegalOperands(op, kForms, kWidthOf<D>, kWidthOf<A>)) return nullptr;
    return MapEach<State, D, A, B, F>;
  }

  template <uint32_t kForms, typename T, typename F>
  Handler Compare(F) const {
    return HasLegalOperands(op, kForms, kMaskWidth, op.width) ? CompareEach<State, T, F> : nullptr;
  }

  template <uint32_t kForms, typename T, bool kGivesCarry, typename F>
  Handler MapWithCarry(F) const {
    if (!kGivesCarry && !op.is_masked) return nullptr;
    if (!HasLegalOperands(op, kForms, kGivesCarry ? kMaskWidth : op.width, op.width))
      return nullptr;
    return CarryEach<T, kGivesCarry, F>;
  }

  template <typename D, typename A = D, typename F>
  Handler Reduce(F) const {
    if constexpr (kWidthOf<D> <= kWidest) {
      if (op.has_vector_operand() && op.GroupAt(op.vs2).IsValid())
        return ReduceEach<State, D, A, F>;
    }
    return nullptr;
  }
};

#endif  // KBENCH_SIM_ISA_VECTOR_LANES_H_
