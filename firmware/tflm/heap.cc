// The heap of kernels that allocate, in place of the C library's, which would make a system call.
// It has KBENCH_HEAP_BYTES, which may be 0. The linker drops it from an image that does not use it.
//
// A request that does not fit ends the run. Given null, a kernel would write through it, or take a
// slower path without a word.
#include <stddef.h>
#include <stdint.h>

#include "bench/log.h"
#include "platform/platform.h"

namespace {

// It lies just before the bytes that it describes. The blocks in use are listed by address.
struct Block {
  Block* next;
  size_t size;
};

constexpr size_t kAlignment = 16;  // of max_align_t
constexpr size_t kCapacity = KBENCH_HEAP_BYTES;

alignas(kAlignment) uint8_t g_heap[kCapacity ? kCapacity : 1];
Block* g_first;

uintptr_t BytesOf(const Block* block) { return reinterpret_cast<uintptr_t>(block + 1); }

[[noreturn, gnu::cold]] void Refuse(uint64_t size) {
  size_t used = 0;
  for (const Block* block = g_first; block; block = block->next) used += block->size;
  kbench::log::Key("error heap");
  const uint64_t numbers[] = {size, used, kCapacity};
  for (const uint64_t number : numbers) {
    kbench::log::Char(' ');
    kbench::log::Decimal(number);
  }
  kbench::log::EndLine();
  Halt(1);
}

// Takes the first gap that is large enough.
void* Allocate(uint64_t size, size_t alignment = kAlignment) {
  const uintptr_t mask = (alignment > kAlignment ? alignment : kAlignment) - 1;
  const uintptr_t origin = reinterpret_cast<uintptr_t>(g_heap);
  uintptr_t start = origin;
  for (Block** link = &g_first;; link = &(*link)->next) {
    Block* const next = *link;
    const uintptr_t end = next ? reinterpret_cast<uintptr_t>(next) : origin + kCapacity;
    const uintptr_t bytes = (start + sizeof(Block) + mask) & ~mask;
    if (start < bytes && bytes <= end && size <= end - bytes) {
      *link = reinterpret_cast<Block*>(bytes) - 1;
      **link = {next, static_cast<size_t>(size)};
      return reinterpret_cast<void*>(bytes);
    }
    if (!next) Refuse(size);
    start = BytesOf(next) + next->size;
  }
}

Block** LinkTo(const void* bytes) {
  for (Block** link = &g_first; *link; link = &(*link)->next) {
    if (BytesOf(*link) == reinterpret_cast<uintptr_t>(bytes)) return link;
  }
  kbench::log::Field("error", "free");
  Halt(1);
}

}  // namespace

// All are weak, so that a --source file's own allocator wins.
extern "C" {

[[gnu::weak]] void* malloc(size_t size) { return Allocate(size); }

[[gnu::weak]] void* aligned_alloc(size_t alignment, size_t size) {
  return Allocate(size, alignment);
}

[[gnu::weak]] void* memalign(size_t alignment, size_t size) { return Allocate(size, alignment); }

[[gnu::weak]] int posix_memalign(void** bytes, size_t alignment, size_t size) {
  *bytes = Allocate(size, alignment);
  return 0;
}

[[gnu::weak]] void* calloc(size_t count, size_t size) {
  return __builtin_memset(Allocate(uint64_t{count} * size), 0, count * size);
}

[[gnu::weak]] void free(void* bytes) {
  if (!bytes) return;
  Block** const link = LinkTo(bytes);
  *link = (*link)->next;
}

[[gnu::weak]] void* realloc(void* bytes, size_t size) {
  if (!bytes) return Allocate(size);
  const size_t old_size = (*LinkTo(bytes))->size;
  void* const moved = __builtin_memcpy(Allocate(size), bytes, size < old_size ? size : old_size);
  free(bytes);
  return moved;
}

// newlib's own functions, such as vsnprintf, go by these names. Its allocator would not link, since
// it looks for the end of the image.
[[gnu::weak]] void* _malloc_r(void*, size_t size) { return malloc(size); }
[[gnu::weak]] void* _calloc_r(void*, size_t count, size_t size) { return calloc(count, size); }
[[gnu::weak]] void* _realloc_r(void*, void* bytes, size_t size) { return realloc(bytes, size); }
[[gnu::weak]] void _free_r(void*, void* bytes) { free(bytes); }

}  // extern "C"

// As <new> has them, which not every toolchain brings.
namespace std {
enum class align_val_t : size_t;
struct nothrow_t {};
[[gnu::weak]] extern const nothrow_t nothrow = {};
}  // namespace std

#define KBENCH_DEFINE_FORMS(NEW, DELETE)                                                        \
  [[gnu::weak]] void* NEW(size_t size) { return malloc(size); }                                 \
  [[gnu::weak]] void* NEW(size_t size, const std::nothrow_t&) noexcept { return malloc(size); } \
  [[gnu::weak]] void* NEW(size_t size, std::align_val_t alignment) {                            \
    return aligned_alloc(static_cast<size_t>(alignment), size);                                 \
  }                                                                                             \
  [[gnu::weak]] void* NEW(size_t size, std::align_val_t alignment,                              \
                          const std::nothrow_t&) noexcept {                                     \
    return NEW(size, alignment);                                                                \
  }                                                                                             \
  [[gnu::weak]] void DELETE(void* bytes) noexcept { free(bytes); }                              \
  [[gnu::weak]] void DELETE(void* bytes, size_t) noexcept { DELETE(bytes); }                    \
  [[gnu::weak]] void DELETE(void* bytes, std::align_val_t) noexcept { free(bytes); }            \
  [[gnu::weak]] void DELETE(void* bytes, size_t, std::align_val_t) noexcept { free(bytes); }

KBENCH_DEFINE_FORMS(operator new, operator delete)
KBENCH_DEFINE_FORMS(operator new[], operator delete[])
