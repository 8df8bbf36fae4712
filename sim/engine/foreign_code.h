// Runs the user's libraries in this process, and says which one crashed or hung.
//
// What they print goes to the file `printed`. When one fails, the process ends with no outcome, and
// the file `failure` has that library's number, the pc and a phrase. An unknown number is -1.
#ifndef KBENCH_SIM_ENGINE_FOREIGN_CODE_H_
#define KBENCH_SIM_ENGINE_FOREIGN_CODE_H_

#include <stdint.h>

namespace foreign_code {

constexpr int64_t kNoPc = -1;

void Watch(uint32_t patience_milliseconds);
void EndWatch();

// Lasts for as long as a library's code runs.
class Visit {
 public:
  Visit(uint32_t library, int64_t pc);
  ~Visit();
};

// These are for use during a visit.
void* Open(const char* path);
void* Find(void* handle, const char* symbol);
void Close(void* handle);
[[noreturn]] void Fail(const char* phrase, const char* more = "");

}  // namespace foreign_code

#endif  // KBENCH_SIM_ENGINE_FOREIGN_CODE_H_
