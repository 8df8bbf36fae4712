#include "bench/crc.h"

namespace kbench {
namespace {

// Four bits a step keeps the table small enough for an 8 KiB instruction memory.
struct Table {
  uint32_t entries[16] = {};

  constexpr Table() {
    for (uint32_t i = 0; i < 16; ++i) {
      uint32_t value = i;
      for (int bit = 0; bit < 4; ++bit) value = value >> 1 ^ (value & 1 ? 0xEDB88320 : 0);
      entries[i] = value;
    }
  }
};

constexpr Table kTable;

}  // namespace

uint32_t Crc32(uint32_t crc, const void* bytes, size_t size) {
  crc = ~crc;
  for (size_t i = 0; i < size; ++i) {
    crc ^= static_cast<const uint8_t*>(bytes)[i];
    crc = crc >> 4 ^ kTable.entries[crc & 15];
    crc = crc >> 4 ^ kTable.entries[crc & 15];
  }
  return ~crc;
}

}  // namespace kbench
