// Runs code that may trap.
#ifndef KBENCH_SELFTEST_GUARD_H_
#define KBENCH_SELFTEST_GUARD_H_

#include <stdint.h>

namespace kbench::selftest {

struct Trap {
  uint32_t happened;
  uint32_t cause;
  uint32_t pc;
};

extern "C" void CallGuarded(void* context, void (*function)(void*), Trap* trap);  // in guard.S

// A trap abandons `work`, so what it must leave behind goes to volatile variables.
template <typename Work>
Trap Guarded(Work work) {
  Trap trap = {};
  CallGuarded(&work, [](void* context) { (*static_cast<Work*>(context))(); }, &trap);
  return trap;
}

}  // namespace kbench::selftest

#endif  // KBENCH_SELFTEST_GUARD_H_
