#include "cores/kelvin/log_port.h"

#include <stdio.h>

#include "engine/console.h"

namespace kelvin {

const char* LogPort::Send(uint32_t kind, uint32_t value, Memory& memory) {
  enum { kFormat, kNumber, kCharacters, kString };
  if (kind == kNumber) {
    arguments_.Push({false, value});
    return nullptr;
  }
  if (kind == kCharacters) {
    for (int i = 0; i < 4; ++i, value >>= 8) {
      characters_.Push(static_cast<char>(value));
      if (value & 0xFF) continue;
      EndText();
      break;
    }
    return nullptr;
  }
  char text[kTextBytes];
  uint32_t length = 0;
  do {
    const Region* region = memory.Find(value + length, 1);
    if (!region) return "a log instruction's text is outside memory";
    if (length == kTextBytes) return "a log instruction's text is over 98 characters long";
    text[length] = static_cast<char>(*region->At(value + length));
  } while (text[length++]);
  if (kind == kFormat) return Print(text);
  arguments_.Push({true, texts_.size()});
  for (uint32_t i = 0; i < length; ++i) texts_.Push(text[i]);
  return nullptr;
}

void LogPort::EndText() {
  arguments_.Push({true, texts_.size()});
  for (const char character : characters_) texts_.Push(character);
  characters_.Truncate(0);
}

const char* LogPort::Print(const char* format) {
  for (uint32_t used = 0; *format; ++format) {
    if (*format != '%') {
      putc(*format, g_console);
      continue;
    }
    const char kind = *++format;
    if (used == arguments_.size() || !kind || !strchr("sudx", kind) ||
        (kind == 's') != arguments_[used].is_text) {
      return "a log format that does not fit its arguments, or has more than %s, %u, %d and %x";
    }
    const uint32_t number = arguments_[used++].number;
    if (kind == 's') fputs(&texts_[number], g_console);
    if (kind == 'u') fprintf(g_console, "%u", number);
    if (kind == 'd') fprintf(g_console, "%d", static_cast<int32_t>(number));
    if (kind == 'x') fprintf(g_console, "%x", number);
  }
  arguments_.Truncate(0);
  texts_.Truncate(0);
  return nullptr;
}

}  // namespace kelvin
