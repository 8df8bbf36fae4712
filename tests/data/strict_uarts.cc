// Runs a UART's driver on the host, against a model with the limits that simulators leave out: a
// byte takes time to send, FIFOs fill, and boot code has been there first. It echoes kInput, and
// prints what leaves on the wire.
#include <stdint.h>
#include <stdio.h>

#define KBENCH_PLATFORM_UART_H_  // this file stands in for it
#define KBENCH_UART_DIVISOR 0x123
#define KBENCH_UART_STRIDE 1

namespace {

constexpr char kInput[] = "a line that is longer than any FIFO";
constexpr int kAccessesPerByte = 50;

const char* g_input = kInput;
char g_queue[256] = "boot: ";
int g_sent = 0, g_queued = 6, g_accesses = 0;

int Waiting() { return g_queued - g_sent; }

void Send(uint32_t byte, int fifo_bytes) {
  if (Waiting() < fifo_bytes) g_queue[g_queued++] = static_cast<char>(byte);
}

#if defined(UART_ns16550)
// Boot code has left it with no FIFOs, its interrupts on, and its flow control on.
uint32_t g_line = 3, g_interrupts = 1, g_fifos = 0, g_modem = 0x20, g_divisor = 1;

bool IsSetUp() { return g_line == 3 && g_divisor == 0x123 && !g_interrupts && g_modem < 0x10; }

uint32_t Read(uintptr_t offset) {
  if (offset == 5) return (*g_input != 0) | (Waiting() <= 1) << 5 | !Waiting() << 6;
  return offset == 0 && g_line < 0x80 ? *g_input++ : 0;
}

void Write(uintptr_t offset, uint32_t value) {
  if (g_line & 0x80 && offset < 2) {
    g_divisor = offset ? (g_divisor & 0xFF) | value << 8 : (g_divisor & 0xFF00) | value;
    return;
  }
  if (offset == 0) Send(value, g_fifos ? 17 : 2);
  if (offset == 1) g_interrupts = value;
  if (offset == 2 && (value & 1) != g_fifos) g_fifos ^= 1, g_queued = g_sent;
  if (offset == 3 && !Waiting()) g_line = value;  // as DesignWare's does
  if (offset == 4) g_modem = value;
}
#elif defined(UART_sifive)
uint32_t g_registers[7];

bool IsSetUp() { return g_registers[2] & g_registers[3] & 1 && g_registers[6] == 0x123; }

uint32_t Read(uintptr_t offset) {
  if (offset == 0) return uint32_t{Waiting() >= 8} << 31;
  if (offset == 4) return *g_input ? *g_input++ : 1u << 31;
  return g_registers[offset / 4];
}

void Write(uintptr_t offset, uint32_t value) {
  if (offset == 0) Send(value, 8);
  g_registers[offset / 4] = value;
}
#elif defined(UART_litex)
bool IsSetUp() { return true; }

uint32_t Read(uintptr_t offset) {
  return offset == 0 ? *g_input : offset == 4 ? Waiting() >= 16 : offset == 8 && !*g_input;
}

void Write(uintptr_t offset, uint32_t value) {
  if (offset == 0) Send(value, 16);
  if (offset == 0x10 && value & 2 && *g_input) ++g_input;
}
#endif

void PassTime() {
  if (++g_accesses % kAccessesPerByte == 0 && Waiting()) putchar(g_queue[g_sent++]);
}

struct Port {
  uintptr_t offset;
  operator uint32_t() const { return PassTime(), Read(offset); }
  void operator=(uint32_t value) const { PassTime(), Write(offset, value); }
} g_port;

}  // namespace

namespace kbench {

template <typename Word = uint32_t>
Port& UartRegister(uintptr_t offset) {
  g_port.offset = offset;
  return g_port;
}

}  // namespace kbench

#include DRIVER

int main() {
  kbench_uart_init();
  if (!IsSetUp()) return 1;
  for (int byte; (byte = kbench_uart_get()) >= 0;) kbench_uart_put(static_cast<uint8_t>(byte));
  while (Waiting()) PassTime();
}
