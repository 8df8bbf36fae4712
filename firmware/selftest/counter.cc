#include "platform/platform.h"
#include "selftest/guard.h"
#include "selftest/plan.h"
#include "selftest/record.h"
#include "selftest/steps.h"

namespace kbench::selftest {
namespace {

constexpr uint32_t kCountsBeforeCarry = 0x10000;

#ifdef KBENCH_COUNTER_BITS  // the board's own counter
constexpr bool kCanBeSet = false;
uint32_t Low() { return static_cast<uint32_t>(ReadCycles()); }
uint32_t High() { return 0; }
void Set(uint32_t, uint32_t) {}
#else
constexpr bool kCanBeSet = true;

// Not ReadCycles, which never returns if mcycleh is unsteady.
[[gnu::noinline]] uint32_t Low() {
  uint32_t value;
  asm volatile("csrr %0, mcycle" : "=r"(value));
  return value;
}

[[gnu::noinline]] uint32_t High() {
  uint32_t value;
  asm volatile("csrr %0, mcycleh" : "=r"(value));
  return value;
}

// The low word is cleared first, so that it cannot carry in between.
void Set(uint32_t high, uint32_t low) {
  asm volatile("csrw mcycle, zero; csrw mcycleh, %0; csrw mcycle, %1" : : "r"(high), "r"(low));
}
#endif

void Spin(uint32_t turns) {
  while (turns--) asm volatile("");
}

bool TestAdvance() {
  uint32_t advance = 0, inhibit = 0;
  const Trap trap = Guarded([&] {
    High();
    const uint32_t start = Low();
    Spin(1000);
    for (int i = 0; !kCanBeSet && i < 1000 && Low() == start; ++i) Spin(1000);  // a slow timer
    advance = Low() - start;
  });
  // Only when it is stuck, since a register that is missing halts Kelvin.
  if (kCanBeSet && !trap.happened && !advance) {
    Guarded([&] { asm volatile("csrr %0, 0x320" : "=r"(inhibit)); });  // mcountinhibit
  }
  Record("counter", trap.happened, advance, inhibit, advance && CountsInstructions());
  return advance != 0;
}

void TestCarry() {
  const uint32_t high = High(), low = Low();
  bool was_set = false, has_wrapped = false;
  uint32_t carried = 0;
  Guarded([&] {
    if (!kCanBeSet) return;
    Set(high, -kCountsBeforeCarry);
    was_set = Low() >= -kCountsBeforeCarry;
    const uint32_t before = High();
    for (uint32_t turn = 0; turn < 16 * kCountsBeforeCarry && !has_wrapped; turn += 256) {
      Spin(256);
      has_wrapped = Low() < -kCountsBeforeCarry;
    }
    carried = High() - before;
    Set(high, low);
  });
  Record("carry", was_set, has_wrapped, carried);
}

// The host notes when each line comes.
void Tick() {
  uint32_t last = Low();
  for (uint32_t tick = 0; tick < kPlan.ticks; ++tick) {
    while (Low() - last < kPlan.cycles_per_tick) {
    }
    last = Low();
    Record("tick", last);
  }
}

}  // namespace

bool TestCounter() {
  if (!TestAdvance()) return false;
  TestCarry();
  const bool has_clock = !CountsInstructions();
  Record("clock", has_clock);
  if (has_clock) Tick();
  return true;
}

}  // namespace kbench::selftest
