#include "engine/core.h"

#include <string.h>

#include "engine/require.h"

namespace {

constinit const CoreRegistration* g_last = nullptr;

}  // namespace

CoreRegistration::CoreRegistration(const char* name, Simulator simulator)
    : name_(name), simulator_(simulator), previous_(g_last) {
  g_last = this;
}

Simulator CoreRegistration::Find(const char* name) {
  const CoreRegistration* core = g_last;
  while (core && strcmp(name, core->name_)) core = core->previous_;
  Require(core, "there is no core ", name);
  return core->simulator_;
}
