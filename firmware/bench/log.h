// Plain-text output. docs/reference/log-format.md describes the lines.
#ifndef KBENCH_BENCH_LOG_H_
#define KBENCH_BENCH_LOG_H_

#include <stddef.h>
#include <stdint.h>

namespace kbench::log {

void Char(char byte);
void Text(const char* text);
void Decimal(uint64_t value);
void Hex(uint32_t value, int digits = 8);
void EndLine();

// Two hexadecimal digits for each byte.
constexpr uint32_t kMostHexBytes = 32;
void HexBytes(const uint8_t* bytes, uint32_t count);

// Starts the line `kbench: KEY`, on a fresh line if one is open.
void Key(const char* key);

// Each prints the whole line `kbench: KEY VALUE`.
void Field(const char* key, const char* value);
void Number(const char* key, uint64_t value);

// The lines between these two are counted and summed, so that the host can tell any damage.
void BeginReport(const char* build_id);
void EndReport();

}  // namespace kbench::log

#endif  // KBENCH_BENCH_LOG_H_
