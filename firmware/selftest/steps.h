// The steps of the self-test. Each prints its records, and the host judges them.
#ifndef KBENCH_SELFTEST_STEPS_H_
#define KBENCH_SELFTEST_STEPS_H_

namespace kbench::selftest {

// Tells whether mcycle can time anything.
bool TestCounter();

void TestMemory(bool can_time);

}  // namespace kbench::selftest

#endif  // KBENCH_SELFTEST_STEPS_H_
