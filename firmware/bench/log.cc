#include "bench/log.h"

#include "bench/crc.h"
#include "platform/platform.h"

namespace kbench::log {
namespace {

uint32_t g_crc;
uint32_t g_lines;
bool g_line_open;

}  // namespace

void Char(char byte) {
  ConsoleWrite(byte);
  g_line_open = byte != '\n';
  // Consoles rewrite line ends, so a carriage return is not part of the sum.
  if (byte != '\r') g_crc = Crc32(g_crc, &byte, 1);
}

void Text(const char* text) {
  while (*text) Char(*text++);
}

// Long division by 16-bit digits, which spares the image the library's 64-bit division.
void Decimal(uint64_t value) {
  char digits[20];
  int count = 0;
  uint32_t high = static_cast<uint32_t>(value >> 32);
  uint32_t low = static_cast<uint32_t>(value);
  do {
    const uint32_t middle = high % 10 << 16 | low >> 16;
    const uint32_t bottom = middle % 10 << 16 | (low & 0xFFFF);
    high /= 10;
    low = middle / 10 << 16 | bottom / 10;
    digits[count++] = static_cast<char>('0' + bottom % 10);
  } while (high | low);
  while (count) Char(digits[--count]);
}

void Hex(uint32_t value, int digits) {
  while (digits--) Char("0123456789abcdef"[value >> 4 * digits & 15]);
}

void EndLine() {
  Text("\r\n");
  ++g_lines;
}

void Key(const char* key) {
  if (g_line_open) EndLine();
  Text("kbench: ");
  Text(key);
}

void Field(const char* key, const char* value) {
  Key(key);
  Char(' ');
  Text(value);
  EndLine();
}

void Number(const char* key, uint64_t value) {
  Key(key);
  Char(' ');
  Decimal(value);
  EndLine();
}

void BeginReport(const char* build_id) {
  if (g_line_open) EndLine();
  g_crc = 0;
  g_lines = 0;
  Field("begin 1", build_id);
}

void EndReport() {
  if (g_line_open) EndLine();
  const uint32_t crc = g_crc;
  const uint32_t lines = g_lines;
  Key("end ");
  Decimal(lines);
  Char(' ');
  Hex(crc);
  EndLine();
}

}  // namespace kbench::log
