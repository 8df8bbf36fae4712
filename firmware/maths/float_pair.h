// Numbers with about twice a float's digits, for a core that has no double precision.
#ifndef KBENCH_MATHS_FLOAT_PAIR_H_
#define KBENCH_MATHS_FLOAT_PAIR_H_

#include "maths/one_float.h"

namespace kbench {

struct FloatPair {
  float head, tail = 0;  // the number is their sum

  float Rounded() const { return head + tail; }
};

inline FloatPair operator+(FloatPair a, FloatPair b) {
  const float head = a.head + b.head, of_b = head - a.head;
  return {head, (a.head - (head - of_b)) + (b.head - of_b) + (a.tail + b.tail)};
}

inline FloatPair operator*(FloatPair a, FloatPair b) {
  const float head = a.head * b.head;
  return {head, Fused(a.head, b.tail, Fused(a.tail, b.head, Fused(a.head, b.head, -head)))};
}

inline FloatPair operator/(float a, FloatPair b) {
  const float head = a / b.head;
  return {head, Fused(-head, b.tail, Fused(-head, b.head, a)) / b.head};
}

}  // namespace kbench

#endif  // KBENCH_MATHS_FLOAT_PAIR_H_
