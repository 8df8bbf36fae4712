// KBENCH_HAS_HEADER is 1 if the target has an output header. KBENCH_CLOCK_HZ is 0 if unknown.
#include "bench/upstream.h"

#include "bench/checker.h"
#include "bench/log.h"
#include "platform/output_header.h"
#include "platform/platform.h"

namespace kbench::upstream {
namespace {

constexpr int kMismatchWord = 0, kToggleWord = 1;  // among the header's reserved words
constexpr uint32_t kNotCounted = ~0u;              // a host prints -1, where 0 would be a pass
constexpr uint64_t kMicrosecondsPerSecond = 1000000;

uint64_t g_start;
uint64_t g_wall_cycles;

KBENCH_LINKED_LAST void PrintHex(const char* label, uint64_t value) {
  log::Text(label);
  log::Hex(static_cast<uint32_t>(value >> 32));
  log::Hex(static_cast<uint32_t>(value));
  log::Char('\n');
}

KBENCH_LINKED_LAST void PrintWallTime(uint64_t hertz, uint32_t count) {
  if (hertz == 0 || CountsInstructions()) return;
  const uint64_t microseconds = g_wall_cycles * kMicrosecondsPerSecond / hertz;
  PrintHex("INFO |Wall time (us): 0x", microseconds);
  PrintHex("INFO |Wall time per Iteration (us): 0x", microseconds / count);
}

}  // namespace

KBENCH_LINKED_LAST void Start() {
  if constexpr (KBENCH_HAS_HEADER) _ret.reserved[kMismatchWord] = kNotCounted;
  g_start = ReadCycles();
}

KBENCH_LINKED_LAST void MarkInference() {
  if constexpr (KBENCH_HAS_HEADER) {
    _ret.reserved[kToggleWord] = !_ret.reserved[kToggleWord];
    FlushAt(&_ret.reserved[kToggleWord]);
    AwaitFlush();
  }
}

KBENCH_LINKED_LAST void PrintBegin(const char* name) {
  if (g_wall_cycles == 0) g_wall_cycles = ReadCycles() - g_start;  // a board may report again
  log::Text("INFO |========== Begin Benchmark (");
  log::Text(name);
  log::Text(") ==========\n");
}

// The doubled colons are upstream's.
KBENCH_LINKED_LAST void PrintTotals(const uint64_t* samples, uint32_t count) {
  uint64_t total = 0;
  for (uint32_t i = 0; i < count; ++i) total += samples[i];
  log::Text("INFO |Iterations: ");
  log::Decimal(count);
  log::Char('\n');
  PrintHex("INFO |Total Cycles: : 0x", total);
  PrintHex("INFO |Average Cycles per Iteration: : 0x", total / count);
  PrintWallTime(KBENCH_CLOCK_HZ, count);
  log::Text("INFO |========== End Benchmark ==========\n");
}

}  // namespace kbench::upstream
