// The floats that a kernel works on at once: four vector registers' worth on a core with Zve32f,
// and otherwise one. maths/one_float.h says what the operations do.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_LANES_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_LANES_H_

#include "builtin/kernels/rvv/lanes.h"
#include "maths/one_float.h"

#define KBENCH_FLOAT_VECTORS (__riscv_v_elen_fp >= 32)

namespace kbench {

#if KBENCH_FLOAT_VECTORS

struct FloatLanes {
  using Floats = vfloat32m4_t;
  size_t count;

  explicit FloatLanes(int wanted) : count(__riscv_vsetvl_e32m4(wanted)) {}

  Floats Load(const float* from) const { return __riscv_vle32_v_f32m4(from, count); }
  Floats Load(const float* from, int step) const {
    return __riscv_vlse32_v_f32m4(from, step * sizeof(float), count);
  }
  void Store(float* to, Floats values) const { __riscv_vse32(to, values, count); }

  Floats All(float value) const { return __riscv_vfmv_v_f_f32m4(value, count); }
  Floats Add(Floats a, auto b) const { return __riscv_vfadd(a, b, count); }
  Floats Sub(Floats a, auto b) const { return __riscv_vfsub(a, b, count); }
  Floats Mul(Floats a, auto b) const { return __riscv_vfmul(a, b, count); }
  Floats Div(Floats a, auto b) const { return __riscv_vfdiv(a, b, count); }
  Floats MulAdd(Floats a, auto b, Floats c) const { return __riscv_vfmacc(c, b, a, count); }
  Floats Max(Floats a, Floats b) const { return __riscv_vfmax(a, b, count); }
  Floats Abs(Floats a) const { return __riscv_vfabs(a, count); }
  Floats WithSign(Floats a, Floats of) const { return __riscv_vfsgnj(a, of, count); }
  vbool8_t Below(Floats a, Floats b) const { return __riscv_vmflt(a, b, count); }
  vbool8_t Below(Floats a, float b) const { return __riscv_vmflt(a, b, count); }
  vbool8_t Above(Floats a, float b) const { return __riscv_vmfgt(a, b, count); }
  Floats Pick(vbool8_t choice, float yes, Floats no) const {
    return __riscv_vfmerge(no, yes, choice, count);
  }
  Floats Pick(vbool8_t choice, Floats yes, Floats no) const {
    return __riscv_vmerge(no, yes, choice, count);
  }
  Floats Limited(Floats x, float low, float high) const {
    x = Pick(Below(x, low), low, x);
    return Pick(Above(x, high), high, x);
  }
  Floats PowerOfTwo(Floats rounded) const {
    const vint32m4_t exponents = __riscv_vadd(__riscv_vreinterpret_i32m4(rounded), 127, count);
    return __riscv_vreinterpret_f32m4(__riscv_vsll(exponents, 23, count));
  }
};

#else

struct FloatLanes : OneFloat {
  static constexpr int count = 1;

  explicit FloatLanes(int) {}

  static float Load(const float* from, int = 1) { return *from; }
  static void Store(float* to, float value) { *to = value; }
};

// Volatile keeps these in the order written. The float unit takes one every other cycle, and the
// loads must fall in between.
inline float LoadInOrder(const float* from) { return *static_cast<const volatile float*>(from); }

inline float MultiplyInOrder(float a, float b) {
  float product;
  asm volatile("fmul.s %0, %1, %2" : "=f"(product) : "f"(a), "f"(b));
  return product;
}

inline void AddInOrder(float& sum, float term) {
  asm volatile("fadd.s %0, %0, %1" : "+f"(sum) : "f"(term));
}

inline void StepInOrder(const float*& pointer, int step) {
  asm volatile("add %0, %0, %1" : "+r"(pointer) : "r"(step * sizeof(float)));
}

#endif

using Floats = FloatLanes::Floats;

// A tensor's element that stands for a whole row, in place of a pointer to one.
struct Repeated {
  float value;
};

inline Floats FloatsAt(FloatLanes lanes, const float* row, int i) { return lanes.Load(row + i); }
inline Floats FloatsAt(FloatLanes lanes, Repeated row, int) { return lanes.All(row.value); }

// output[i] = function(lanes, rows[i]...). The output may be one of the rows.
template <typename Function, typename... Rows>
[[gnu::always_inline]] inline void MapFloats(float* output, int size, Function function,
                                             Rows... rows) {
  for (int i = 0; i < size;) {
    const FloatLanes lanes(size - i);
    lanes.Store(output + i, function(lanes, FloatsAt(lanes, rows, i)...));
    i += lanes.count;
  }
}

// The same for a short function, where a scalar core would mostly wait for each load in turn.
template <typename Function, typename... Rows>
[[gnu::always_inline]] inline void MapFloatsInFours(float* output, int size, Function function,
                                                    Rows... rows) {
#if KBENCH_FLOAT_VECTORS
  MapFloats(output, size, function, rows...);
#else
  struct Four {
    float at[4];
  };
  const FloatLanes lane(1);
  int i = 0;
  const auto load = [&](auto row) __attribute__((always_inline)) {
    return Four{{FloatsAt(lane, row, i), FloatsAt(lane, row, i + 1), FloatsAt(lane, row, i + 2),
                 FloatsAt(lane, row, i + 3)}};
  };
  const auto store = [&](auto... fours) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int n = 0; n < 4; ++n) output[i + n] = function(lane, fours.at[n]...);
  };
  for (; i + 4 <= size; i += 4) store(load(rows)...);
  for (; i < size; ++i) output[i] = function(lane, FloatsAt(lane, rows, i)...);
#endif
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FLOAT_LANES_H_
