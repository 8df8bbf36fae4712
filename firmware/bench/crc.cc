#include "bench/crc.h"

#include "platform/linked_last.h"

namespace kbench {
namespace {

// For each four bits of a pair of bytes, what they add to the sum. That is small enough for an
// 8 KiB instruction memory, and none of a pair's look-ups waits for another.
struct Table {
  uint32_t entries[4][16] = {};

  constexpr Table() {
    for (uint32_t i = 0; i < 4 * 16; ++i) {
      uint32_t value = i % 16 << i / 16 * 4;
      for (int bit = 0; bit < 16; ++bit) value = value >> 1 ^ (value & 1 ? 0xEDB88320 : 0);
      entries[i / 16][i % 16] = value;
    }
  }
};

KBENCH_CONSTANT_LAST constexpr Table kTable;

}  // namespace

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
  if (size % 2) {
    crc ^= *at;
    crc = crc >> 8 ^ table[2][crc & 15] ^ table[3][crc >> 4 & 15];
  }
  return ~crc;
}

}  // namespace kbench
