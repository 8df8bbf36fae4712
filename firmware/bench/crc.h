// CRC-32 as zlib computes it.
#ifndef KBENCH_BENCH_CRC_H_
#define KBENCH_BENCH_CRC_H_

#include <stddef.h>
#include <stdint.h>

namespace kbench {

// Extends `crc`, which starts at 0, by `size` bytes.
uint32_t Crc32(uint32_t crc, const void* bytes, size_t size);

}  // namespace kbench

#endif  // KBENCH_BENCH_CRC_H_
