// Gets a kernel's registration from a function that returns it by value, pointer or reference.
#ifndef KBENCH_TFLM_REGISTRATION_H_
#define KBENCH_TFLM_REGISTRATION_H_

namespace kbench {

// From a function whose declaration is in view. A null pointer gives a registration with no invoke.
template <typename Registration>
Registration Copied(const Registration& registration) {
  return registration;
}

template <typename Registration>
Registration Copied(const Registration* registration) {
  return registration ? *registration : Registration{};
}

// From one that is known only by its symbol, which does not say what it returns. RISC-V's calling
// convention makes one call serve all: a function fills a structure of this size through a hidden
// first argument, and one that returns a pointer ignores that argument.
template <typename Registration>
Registration FromSymbol(const Registration* (*function)(Registration*)) {
  static_assert(sizeof(Registration) > 2 * sizeof(void*));
  Registration filled = {};
  if (!function) return filled;
  const Registration* const returned = function(&filled);
  return filled.invoke || filled.prepare || filled.init ? filled : Copied<Registration>(returned);
}

}  // namespace kbench

#endif  // KBENCH_TFLM_REGISTRATION_H_
