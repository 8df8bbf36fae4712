// Kelvin's SIMD from a stock compiler, which chooses the scalar registers and knows nothing of the
// vector ones. So those are allocated by hand, and every statement is volatile and keeps its place.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_SIMD_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_SIMD_H_

#include <stdint.h>

#include "kelvin/mnemonics.h"

// SIMD("vld.b.p.x v0, %0", : "+r"(pointer)), with the operands of an asm statement. A vector
// register may be a constant too: SIMD("vdup.w.x v%0, %1", : : "n"(kSums), "r"(bias)).
#define SIMD(text, ...) asm volatile(text __VA_ARGS__)

// The same for lanes of the size of a type, which goes between the name and the rest.
#define SIMD_FOR(T, name, rest, ...)                                 \
  do {                                                               \
    if constexpr (sizeof(T) == 1) SIMD(name ".b" rest, __VA_ARGS__); \
    if constexpr (sizeof(T) == 2) SIMD(name ".h" rest, __VA_ARGS__); \
    if constexpr (sizeof(T) == 4) SIMD(name ".w" rest, __VA_ARGS__); \
  } while (false)

namespace kbench::kelvin {

constexpr int kRegisterBytes = 32;

// Keeps the compiler from moving scalar loads and stores across SIMD ones.
inline void OrderMemory() { asm volatile("" ::: "memory"); }

}  // namespace kbench::kelvin

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_SIMD_H_
