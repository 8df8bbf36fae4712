// All that the standard containers need of the C++ library, which zig takes minutes to build. A
// model that needs more is linked with that library, in place of this.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <new>

[[gnu::weak]] void* operator new(std::size_t size) {
  void* bytes = std::malloc(size ? size : 1);
  if (!bytes) std::abort();
  return bytes;
}
[[gnu::weak]] void* operator new[](std::size_t size) { return operator new(size); }
[[gnu::weak]] void operator delete(void* bytes) noexcept { std::free(bytes); }
[[gnu::weak]] void operator delete[](void* bytes) noexcept { std::free(bytes); }
[[gnu::weak]] void operator delete(void* bytes, std::size_t) noexcept { std::free(bytes); }
[[gnu::weak]] void operator delete[](void* bytes, std::size_t) noexcept { std::free(bytes); }

extern "C" void __cxa_pure_virtual() { std::abort(); }

_LIBCPP_BEGIN_NAMESPACE_STD
[[noreturn]] void __libcpp_verbose_abort(const char* format, ...) noexcept {
  va_list values;
  va_start(values, format);
  std::vfprintf(stderr, format, values);
  std::abort();
}
_LIBCPP_END_NAMESPACE_STD
