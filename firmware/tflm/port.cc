// What TFLM and the C++ runtime expect an application to supply. These come before the library in
// the link, so they take the place of its own.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/log.h"
#include "platform/platform.h"
#include "tensorflow/lite/micro/micro_time.h"

extern "C" {

#ifdef KBENCH_DEBUG_LOG_TAKES_TEXT
void DebugLog(const char* text) { kbench::log::Text(text); }
#else
void DebugLog(const char* format, va_list arguments) {
  char text[256];
  vsnprintf(text, sizeof(text), format, arguments);
  kbench::log::Text(text);
}
#endif

int DebugVsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  return vsnprintf(buffer, size, format, arguments);
}

// The C library's would make a system call.
void abort() {
  kbench::log::Field("error", "abort");
  Halt(1);
}

[[gnu::weak]] void __cxa_pure_virtual() { abort(); }

// TFLM's Makefile switches off the features that need these, and its Bazel rules do not. With one
// thread, a static's guard is only a flag.
[[gnu::weak]] int __cxa_guard_acquire(char* guard) { return !*guard; }
[[gnu::weak]] void __cxa_guard_release(char* guard) { *guard = 1; }
[[gnu::weak]] void* __dso_handle;

// Run-time type information points into these tables, but only dynamic_cast would read them.
[[gnu::weak]] void* _ZTVN10__cxxabiv117__class_type_infoE[3];
[[gnu::weak]] void* _ZTVN10__cxxabiv120__si_class_type_infoE[3];
[[gnu::weak]] void* _ZTVN10__cxxabiv121__vmi_class_type_infoE[3];

}  // extern "C"

#if !KBENCH_HEAP_BYTES
// Virtual destructors name these, though with no heap nothing is ever deleted.
[[gnu::weak]] void operator delete(void*) noexcept { abort(); }
[[gnu::weak]] void operator delete(void*, size_t) noexcept { abort(); }
#endif

#ifdef _LIBCPP_VERSION
// A library that was built with libc++'s checks calls this when one fails.
_LIBCPP_BEGIN_NAMESPACE_STD
[[gnu::weak]] void __libcpp_verbose_abort(const char*, ...) noexcept { abort(); }
_LIBCPP_END_NAMESPACE_STD
#endif

namespace tflite {

decltype(ticks_per_second()) ticks_per_second() { return 0; }

decltype(GetCurrentTimeTicks()) GetCurrentTimeTicks() {
  return static_cast<decltype(GetCurrentTimeTicks())>(ReadCycles());
}

}  // namespace tflite
