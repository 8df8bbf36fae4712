// An instruction as Kelvin decodes it, with what its dispatch waits for.
#ifndef KBENCH_SIM_CORES_KELVIN_DECODED_H_
#define KBENCH_SIM_CORES_KELVIN_DECODED_H_

#include "cores/kelvin/simd_word.h"
#include "isa/decode.h"

namespace kelvin {

constexpr uint32_t kUncached = 1u << 31;  // the address bit that goes around the data cache
constexpr uint32_t kReturnWord = 0x8067;

// clang-format off
enum class Kind : uint8_t {
  kAlu, kMultiply, kDivide, kLoad, kStore, kBranch, kJump, kJumpRegister, kSystem, kFence,
  kSimd, kSimdAccess, kGetVl, kFlush, kLog, kTrap, kTrapReturn, kConstantCsr, kRefused,
};
// clang-format on

struct Decoded : Instruction {
  Kind kind;
  SimdWord simd;

  // The scoreboard goes by a word's bit fields, whatever they mean. x0 stands for none.
  uint8_t awaited[3];
  uint8_t base;     // a register that has no bypass, and so is needed a cycle sooner
  uint8_t written;  // or kDiscard
  bool must_lead;   // its dispatch group
};

Decoded DecodeWord(uint32_t word, const Isa& isa);

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_DECODED_H_
