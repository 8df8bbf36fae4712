#include "bench/log.h"
#include "bench/stack.h"
#include "platform/platform.h"

void OnTrap(uint32_t cause, uint32_t pc, uint32_t value, uint32_t return_address) {
  namespace log = kbench::log;
  if (kbench::StackOverflowed()) log::Field("error", "stack");
  log::Key("trap");
  const uint32_t words[] = {cause, pc, value, return_address};
  for (const uint32_t word : words) {
    log::Char(' ');
    log::Hex(word);
  }
  log::EndLine();
  Halt(1);
}
