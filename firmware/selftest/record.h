// The self-test's output. Each line has its own number and sum, since a hang may follow any.
#ifndef KBENCH_SELFTEST_RECORD_H_
#define KBENCH_SELFTEST_RECORD_H_

#include <stddef.h>
#include <stdint.h>

namespace kbench::selftest {

void PrintRecord(const char* word, const uint32_t* values, size_t count);

template <typename... Values>
void Record(const char* word, Values... values) {
  const uint32_t list[] = {static_cast<uint32_t>(values)..., 0};
  PrintRecord(word, list, sizeof...(values));
}

}  // namespace kbench::selftest

#endif  // KBENCH_SELFTEST_RECORD_H_
