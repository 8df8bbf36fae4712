// A firmware that owes nothing to kbench. ENDING is how it ends, and TURNS how slow it is.
typedef __UINT32_TYPE__ uint32_t;

volatile uint32_t result, divisor = 3, flag;

__asm__(
    ".section .text.start, \"ax\"\n"
    ".globl _start\n"
    "_start: la sp, stack_end\n"
    "  call main\n"
    ".text");

__attribute__((noinline)) uint32_t slow(uint32_t seed) {
  const uint32_t by = divisor;
  for (int i = 0; i < TURNS; ++i) {
    seed = (seed | 0x80000000u) / by;  // planted
  }
  return seed;
}

__attribute__((noinline)) uint32_t quick(uint32_t seed) { return seed * 5 + divisor; }

__attribute__((noinline)) void work(void) {
  for (int i = 0; i < 7; ++i) result = quick(result);
  result = slow(result);
}

__attribute__((noinline)) void done(void) { __asm__ volatile("nop"); }

#ifdef SCALE
static void print(const char* text) {
  while (*text) *(volatile char*)0x10000000 = *text++;
}

static void print_number(uint32_t number) {
  if (number > 9) print_number(number / 10);
  *(volatile char*)0x10000000 = (char)('0' + number % 10);
}

static uint32_t ticks(void) {
  uint32_t now;
  __asm__ volatile("csrr %0, mcycle" : "=r"(now)::"memory");
  return now;
}

static void profile(void) {
  const uint32_t first = ticks();
  result = slow(result);
  const uint32_t second = ticks();
  work();
  const uint32_t third = ticks();
  print("CONV_2D took ");
  print_number((second - first) * SCALE);
  print(" ticks (0 ms).\nSOFTMAX took ");
  print_number((third - second) * SCALE);
  print(" ticks (0 ms).\n");
}
#endif

int main(void) {
  work();
#ifdef SCALE
  profile();
#endif
  done();
  ENDING;
}
