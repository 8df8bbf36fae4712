// Kelvin's log instructions, which its simulators print.
#include "platform/platform.h"

namespace {

constexpr size_t kMaxLength = 96;  // core_sim cuts strings at 99 characters

char g_text[kMaxLength + 1];
size_t g_length;

// The text is an argument and never the format, so a % in it is only a character.
// The "r" constraint never picks x0, which the ISS does not take.
void Send() {
  g_text[g_length] = '\0';
  g_length = 0;
  asm volatile(".insn r 0x77, 3, 0x3C, x0, %0, x0" : : "r"(g_text) : "memory");  // klog
  asm volatile(".insn r 0x77, 0, 0x3C, x0, %0, x0" : : "r"("%s") : "memory");    // flog
}

}  // namespace

void ConsoleInit(uint32_t, void (*)()) {}

// A word at a time: bytes would be slow to simulate, and lines would hide which operator hangs.
void ConsoleWrite(char byte) {
  if (byte == '\0') return;
  g_text[g_length++] = byte;
  if (byte == ' ' || byte == '\n' || g_length == kMaxLength) Send();
}
