// Reports why a kernel of the user's left an operator to the next in the stack.
#ifndef KBENCH_BUILTIN_DECLINED_H_
#define KBENCH_BUILTIN_DECLINED_H_

#include "bench/log.h"

namespace kbench {

constexpr int kLongestReason = 100;

inline void ReportDeclined(const char* key, const char* reason) {
  if (!reason) return;
  log::Key(key);
  log::Char('<');
  for (int i = 0; i < kLongestReason && reason[i]; ++i) {
    log::Char(reason[i] >= ' ' && reason[i] <= '~' ? reason[i] : '?');
  }
  log::Char('>');
  log::EndLine();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_DECLINED_H_
