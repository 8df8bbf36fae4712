// Ends the run on what only an inference can show. The host puts the cause into words.
#ifndef KBENCH_BUILTIN_STOP_H_
#define KBENCH_BUILTIN_STOP_H_

#include "bench/log.h"
#include "platform/platform.h"

namespace kbench {

[[noreturn, gnu::cold]] inline void Stop(const char* cause) {
  log::Field("error", cause);
  Halt(1);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_STOP_H_
