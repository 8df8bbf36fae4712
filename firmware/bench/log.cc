#include "bench/log.h"

#include "bench/crc.h"
#include "platform/linked_last.h"
#include "platform/platform.h"

namespace kbench::log {
namespace {

uint32_t g_crc;
uint32_t g_lines;
bool g_line_open;
bool g_in_report;

}  // namespace

// All output comes through here in whole pieces: a call for each byte would cost an RTL simulator
// more than a small operator does.
[[gnu::noinline]] KBENCH_LINKED_LAST void Text(const char* text) {
  const char* const end = ConsoleWrite(text);
  if (end == text) return;
  g_line_open = end[-1] != '\n';
  if (g_in_report) g_crc = Crc32(g_crc, text, static_cast<size_t>(end - text));
}

KBENCH_LINKED_LAST void Char(char byte) {
  const char text[] = {byte, '\0'};
  Text(text);
}

// Long division by 16-bit digits, which spares the image the library's 64-bit division.
KBENCH_LINKED_LAST void Decimal(uint64_t value) {
  char digits[21];
  char* first = digits + 20;
  *first = '\0';
  uint32_t high = static_cast<uint32_t>(value >> 32);
  uint32_t low = static_cast<uint32_t>(value);
  do {
    const uint32_t middle = high % 10 << 16 | low >> 16;
    const uint32_t bottom = middle % 10 << 16 | (low & 0xFFFF);
    high /= 10;
    low = middle / 10 << 16 | bottom / 10;
    *--first = static_cast<char>('0' + bottom % 10);
  } while (high | low);
  Text(first);
}

KBENCH_LINKED_LAST void Hex(uint32_t value, int digits) {
  char text[9];
  text[digits] = '\0';
  for (; digits--; value >>= 4) text[digits] = "0123456789abcdef"[value & 15];
  Text(text);
}

KBENCH_LINKED_LAST void HexBytes(const uint8_t* bytes, uint32_t count) {
  alignas(uint32_t) char text[2 * kMostHexBytes + 1];  // so that it can be summed by words
  char* at = text;
  for (const uint8_t* const end = bytes + count; bytes != end; ++bytes) {
    // Both digits at once, each in a byte of its own. Adding 6 carries for those from `a` on.
    const uint32_t pair = (*bytes * 0x1001u) >> 4 & 0x0F0F;
    const uint32_t digits = pair + 0x3030 + ((pair + 0x0606) >> 4 & 0x0101) * ('a' - '9' - 1);
    *at++ = static_cast<char>(digits);
    *at++ = static_cast<char>(digits >> 8);
  }
  *at = '\0';
  Text(text);
}

[[gnu::noinline]] KBENCH_LINKED_LAST void EndLine() {
  const char* const end = ConsoleWrite("\r\n");
  // Consoles rewrite line ends, so the carriage return is not part of the sum.
  if (g_in_report) g_crc = Crc32(g_crc, end - 1, 1);
  g_line_open = false;
  ++g_lines;
}

[[gnu::noinline]] KBENCH_LINKED_LAST void Key(const char* key) {
  if (g_line_open) EndLine();
  Text("kbench: ");
  Text(key);
}

KBENCH_LINKED_LAST void Field(const char* key, const char* value) {
  Key(key);
  Char(' ');
  Text(value);
  EndLine();
}

KBENCH_LINKED_LAST void Number(const char* key, uint64_t value) {
  Key(key);
  Char(' ');
  Decimal(value);
  EndLine();
}

KBENCH_LINKED_LAST void BeginReport(const char* build_id) {
  if (g_line_open) EndLine();
  g_crc = 0;
  g_in_report = true;
  g_lines = 0;
  Field("begin 1", build_id);
}

KBENCH_LINKED_LAST void EndReport() {
  if (g_line_open) EndLine();
  g_in_report = false;
  Key("end ");
  Decimal(g_lines);
  Char(' ');
  Hex(g_crc);
  EndLine();
}

}  // namespace kbench::log
