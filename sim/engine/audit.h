// For tests: checks that whatever Step changes in a core is listed by its VisitState.
#ifndef KBENCH_SIM_ENGINE_AUDIT_H_
#define KBENCH_SIM_ENGINE_AUDIT_H_

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "engine/require.h"

class Audit {
 public:
  Audit(const void* core, size_t size)
      : core_(static_cast<const char*>(core)),
        size_(size),
        before_(static_cast<char*>(malloc(size))) {
    if (!before_) abort();
    memcpy(before_, core, size);
  }
  Audit(const Audit&) = delete;
  ~Audit() { free(before_); }

  void Excuse(const void* field, size_t size) {
    const size_t offset = reinterpret_cast<uintptr_t>(field) - reinterpret_cast<uintptr_t>(core_);
    if (offset < size_) memcpy(before_ + offset, field, size);
  }

  // Refuses the job if a byte has changed since the audit began, and has not been excused since.
  void Check() const {
    if (!memcmp(before_, core_, size_)) return;
    size_t offset = 0;
    while (before_[offset] == core_[offset]) ++offset;
    char number[24];
    snprintf(number, sizeof(number), "%zu", offset);
    Require(false, "VisitState does not list what Step changed in the core at offset ", number);
  }

 private:
  const char* const core_;
  const size_t size_;
  char* const before_;
};

#endif  // KBENCH_SIM_ENGINE_AUDIT_H_
