#include "selftest/record.h"

#include "bench/crc.h"
#include "bench/log.h"
#include "selftest/plan.h"

namespace kbench::selftest {
namespace {

uint32_t g_number;

uint32_t AddText(uint32_t crc, const char* text) {
  for (; *text; ++text) crc = Crc32(crc, text, 1);
  return crc;
}

uint32_t PrintValue(uint32_t crc, uint32_t value) {
  log::Char(' ');
  log::Hex(value);
  return Crc32(crc, &value, sizeof(value));
}

}  // namespace

// The build's id is in the sum, so no line of another self-test passes for one of this.
void PrintRecord(const char* word, const uint32_t* values, size_t count) {
  log::Key("test ");
  log::Text(word);
  uint32_t crc = PrintValue(AddText(AddText(0, kPlan.build_id), word), g_number++);
  for (size_t i = 0; i < count; ++i) crc = PrintValue(crc, values[i]);
  PrintValue(0, crc);
  log::EndLine();
}

}  // namespace kbench::selftest
