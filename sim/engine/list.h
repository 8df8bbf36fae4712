// A growing array of plain values, since there is no C++ library. It lasts as long as the process.
#ifndef KBENCH_SIM_ENGINE_LIST_H_
#define KBENCH_SIM_ENGINE_LIST_H_

#include <stdint.h>
#include <stdlib.h>

template <typename T>
class List {
 public:
  void Push(T item) {
    if (size_ == capacity_) [[unlikely]]
      Grow();
    items_[size_++] = item;
  }
  void Truncate(uint32_t size) { size_ = size; }

  uint32_t size() const { return size_; }
  T& operator[](uint32_t index) const { return items_[index]; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }

 private:
  [[gnu::noinline]] void Grow() {
    capacity_ = 2 * capacity_ + 64;
    items_ = static_cast<T*>(realloc(items_, capacity_ * sizeof(T)));
    if (!items_) abort();
  }

  T* items_ = nullptr;
  uint32_t size_ = 0, capacity_ = 0;
};

#endif  // KBENCH_SIM_ENGINE_LIST_H_
