// A first-in, first-out queue. Its user sees to it that it never overflows.
#ifndef KBENCH_SIM_CORES_KELVIN_QUEUE_H_
#define KBENCH_SIM_CORES_KELVIN_QUEUE_H_

#include <stdint.h>

namespace kelvin {

template <typename T>
class Queue {
 public:
  uint32_t size() const { return end_ - begin_; }
  T& operator[](uint32_t index) { return items_[(begin_ + index) % kCapacity]; }
  void Push(const T& item) { items_[end_++ % kCapacity] = item; }
  T Pop() { return items_[begin_++ % kCapacity]; }

 private:
  static constexpr uint32_t kCapacity = 64;

  uint32_t begin_ = 0, end_ = 0;
  T items_[kCapacity] = {};
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_QUEUE_H_
