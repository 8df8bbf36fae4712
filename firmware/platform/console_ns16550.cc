// A 16550 UART with byte-wide registers, at KBENCH_CONSOLE_ADDRESS.
#include "platform/platform.h"

namespace {

constexpr int kTransmit = 0;
constexpr int kLineStatus = 5;
constexpr uint8_t kTransmitEmpty = 0x20;

volatile uint8_t* Registers() { return reinterpret_cast<volatile uint8_t*>(KBENCH_CONSOLE_ADDRESS); }

}  // namespace

void ConsoleInit() {}

void ConsoleWrite(char byte) {
  while (!(Registers()[kLineStatus] & kTransmitEmpty)) {
  }
  Registers()[kTransmit] = static_cast<uint8_t>(byte);
}
