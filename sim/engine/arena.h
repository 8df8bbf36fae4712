// Memory for many small things that are all dropped at once.
#ifndef KBENCH_SIM_ENGINE_ARENA_H_
#define KBENCH_SIM_ENGINE_ARENA_H_

#include <stdlib.h>
#include <string.h>

#include "engine/list.h"

class Arena {
 public:
  // Zeroed.
  template <typename T>
  T* Make(size_t count = 1) {
    return static_cast<T*>(Take((count * sizeof(T) + 7) & ~size_t{7}));
  }

  size_t bytes() const { return bytes_; }

  void Clear() {
    for (void* chunk : chunks_) free(chunk);
    chunks_.Truncate(0);
    left_ = bytes_ = 0;
  }

 private:
  static constexpr size_t kChunkBytes = 1 << 16;

  void* Take(size_t bytes) {
    if (bytes > left_) {
      left_ = bytes > kChunkBytes ? bytes : kChunkBytes;
      if (!(next_ = static_cast<char*>(malloc(left_)))) abort();
      chunks_.Push(next_);
    }
    left_ -= bytes;
    bytes_ += bytes;
    next_ += bytes;
    return memset(next_ - bytes, 0, bytes);
  }

  List<void*> chunks_;
  char* next_ = nullptr;
  size_t left_ = 0, bytes_ = 0;
};

#endif  // KBENCH_SIM_ENGINE_ARENA_H_
