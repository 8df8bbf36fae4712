#include "bench/crc.h"

#include "platform/linked_last.h"

namespace kbench {
namespace {

// How many times four bits are summed in one step. A pair of bytes needs half of a word's table.
#ifdef KBENCH_BY_WORDS
constexpr uint32_t kNibbles = 8;
#else
constexpr uint32_t kNibbles = 4;
#endif

// For each four bits of a step, what they add to the sum. No look-up waits for another.
struct Table {
  uint32_t entries[kNibbles][16] = {};

  constexpr Table() {
    for (uint32_t i = 0; i < kNibbles * 16; ++i) {
      uint32_t value = i % 16 << i / 16 * 4;
      for (uint32_t bit = 0; bit < 4 * kNibbles; ++bit) {
        value = value >> 1 ^ (value & 1 ? 0xEDB88320 : 0);
      }
      entries[i / 16][i % 16] = value;
    }
  }
};

KBENCH_CONSTANT_LAST constexpr Table kTable;

[[gnu::always_inline]] inline uint32_t WithByte(uint32_t crc, uint8_t byte) {
  crc ^= byte;
  uint32_t low = kTable.entries[kNibbles - 2][crc & 15];
  uint32_t high = kTable.entries[kNibbles - 1][crc >> 4 & 15];
  asm("" : "+r"(low), "+r"(high));  // both loads start before one is awaited
  return crc >> 8 ^ low ^ high;
}

}  // namespace

#ifdef KBENCH_BY_WORDS
KBENCH_LINKED_LAST uint32_t Crc32(uint32_t crc, const void* bytes, size_t size) {
  using Word [[gnu::may_alias]] = uint32_t;
  const auto* at = static_cast<const uint8_t*>(bytes);
  const uint8_t* const end = at + size;
  crc = ~crc;
  while (at != end && reinterpret_cast<uintptr_t>(at) % sizeof(Word)) crc = WithByte(crc, *at++);
  for (; end - at >= 4; at += 4) {
    const uint32_t bits = crc ^ *reinterpret_cast<const Word*>(at);
    uint32_t parts[kNibbles];
#pragma GCC unroll 8
    for (uint32_t i = 0; i < kNibbles; ++i) {  // volatile: all loads start before one is awaited
      parts[i] = *static_cast<const volatile uint32_t*>(&kTable.entries[i][bits >> 4 * i & 15]);
    }
    crc = 0;
#pragma GCC unroll 8
    for (uint32_t part : parts) {
      asm volatile("" : "+r"(part));
      crc ^= part;
    }
  }
  while (at != end) crc = WithByte(crc, *at++);
  return ~crc;
}
#else
KBENCH_LINKED_LAST uint32_t Crc32(uint32_t crc, const void* bytes, size_t size) {
  const auto& table = kTable.entries;
  const auto* at = static_cast<const uint8_t*>(bytes);
  crc = ~crc;
  for (const uint8_t* const end = at + size / 2 * 2; at != end; at += 2) {
    crc ^= at[0] | uint32_t{at[1]} << 8;
    uint32_t a = table[0][crc & 15], b = table[1][crc >> 4 & 15];
    uint32_t c = table[2][crc >> 8 & 15], d = table[3][crc >> 12 & 15];
    asm("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));  // all four loads start before one is awaited
    crc = crc >> 16 ^ a ^ b ^ c ^ d;
  }
  if (size % 2) crc = WithByte(crc, *at);
  return ~crc;
}
#endif

}  // namespace kbench
