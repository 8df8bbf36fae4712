// Kelvin's log instructions, which its simulators print.
#include "platform/linked_last.h"
#include "platform/platform.h"

namespace {

constexpr size_t kMaxLength = 96;  // core_sim cuts strings at 99 characters

uint32_t g_characters;  // those that do not yet fill a word
size_t g_length;

// The "r" constraint never picks x0, which the ISS does not take.
void Clog(uint32_t characters) {
  asm volatile(".insn r 0x77, 2, 0x3C, x0, %0, x0" : : "r"(characters));
}

void Flog(const char* format) { asm volatile(".insn r 0x77, 0, 0x3C, x0, %0, x0" : : "r"(format)); }

// `characters` has a zero byte, which ends the text.
void Send(uint32_t characters) {
  Clog(characters);
  Flog("%s");
}

}  // namespace

// core_sim's count of arguments is unset until a first message ends.
void ConsoleInit(uint32_t, void (*)()) { Flog(""); }

// A word at a time: bytes would be slow to simulate, and lines would hide which operator hangs.
// The text goes by value: klog's pointer would be to memory, which the data cache may not have
// written yet. It is an argument and never the format, so a % in it is only a character.
KBENCH_LINKED_LAST const char* ConsoleWrite(const char* text) {
  uint32_t characters = g_characters;
  size_t length = g_length;
  uint32_t last = 0;
  for (uint32_t next = static_cast<uint8_t>(*text); next;) {
    last = next;
    next = static_cast<uint8_t>(*++text);
    characters |= last << length % 4 * 8;
    if (++length % 4) continue;
    Clog(characters);
    characters = 0;
    if (length < kMaxLength) continue;
    Send(0);
    length = 0;
  }
  if (last == ' ' || last == '\n') {
    Send(characters);
    characters = length = 0;
  }
  g_characters = characters;
  g_length = length;
  return text;
}
