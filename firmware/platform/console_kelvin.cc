// Kelvin's log instructions, which its simulators print.
#include "platform/platform.h"

namespace {

constexpr size_t kMaxLength = 96;  // core_sim cuts strings at 99 characters

char g_text[kMaxLength];
size_t g_length;

// The "r" constraint never picks x0, which the ISS does not take.
void Clog(uint32_t characters) {
  asm volatile(".insn r 0x77, 2, 0x3C, x0, %0, x0" : : "r"(characters));
}

void Flog(const char* format) { asm volatile(".insn r 0x77, 0, 0x3C, x0, %0, x0" : : "r"(format)); }

// The text goes by value: klog's pointer would be to memory, which the data cache may not have
// written yet. It is an argument and never the format, so a % in it is only a character.
void Send() {
  uint32_t characters = 0;
  for (size_t i = 0; i < g_length; ++i) {
    characters |= uint32_t{static_cast<uint8_t>(g_text[i])} << i % 4 * 8;
    if (i % 4 < 3) continue;
    Clog(characters);
    characters = 0;
  }
  Clog(characters);  // it has a zero byte, which ends the text
  Flog("%s");
  g_length = 0;
}

}  // namespace

// core_sim's count of arguments is unset until a first message ends.
void ConsoleInit(uint32_t, void (*)()) { Flog(""); }

// A word at a time: bytes would be slow to simulate, and lines would hide which operator hangs.
void ConsoleWrite(char byte) {
  if (byte == '\0') return;
  g_text[g_length++] = byte;
  if (byte == ' ' || byte == '\n' || g_length == kMaxLength) Send();
}
