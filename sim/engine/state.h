// Saves a core's timing state, or restores it at another time. A core lists its fields once, in
// VisitState, for both. Each call leaves its field as a restored core would have it, so what is
// visited next may depend on it: a count and then as many entries, or one time as another's floor.
#ifndef KBENCH_SIM_ENGINE_STATE_H_
#define KBENCH_SIM_ENGINE_STATE_H_

#include "engine/audit.h"
#include "engine/cycles.h"
#include "engine/table.h"

class StateVisitor {
 public:
  // One that saves, and one that restores.
  StateVisitor(Time now, Words& into, Audit* audit = nullptr)
      : now_(now), saved_(&into), audit_(audit) {}
  StateVisitor(Time now, const uint64_t* words, uint32_t size)
      : now_(now), next_(words), end_(words + size) {}

  // What the core's now() gives, or will give once it is restored.
  Time now() const { return now_; }

  // A time that matters however long ago it was. It must keep up with now(), or no state recurs.
  void Exact(Time& time) {
    const auto ahead = static_cast<int64_t>(Exchange((time - now_) & kValueMask) << kIndexBits);
    time = now_ + static_cast<Time>(ahead >> kIndexBits);
    Excuse(time);
  }

  // A time for which any value up to `floor` has the same effect. `floor` may wrap below zero.
  void Floored(Time& time, Time floor) {
    time = floor + Exchange(static_cast<int64_t>(time - floor) > 0 ? time - floor : 0);
    Excuse(time);
  }

  // Anything that is not a time.
  template <typename T>
  void Value(T& value) {
    static_assert(sizeof(T) <= sizeof(uint32_t));
    value = static_cast<T>(Exchange(static_cast<uint32_t>(value)));
    Excuse(value);
  }

  // A value that has no effect unless `matters`, and is then forgotten so that more states recur.
  template <typename T>
  void ValueIf(bool matters, T& value) {
    if (!matters) value = T{};
    Value(value);
  }

  // A table of values, in a multiple of 8 bytes. It is copied whole, which is faster if it is full.
  void Bytes(void* table, uint32_t size) {
    uint32_t marker = 1;  // so that no earlier field takes the table's first word for its own
    Value(marker);
    for (uint32_t at = 0; at < size; at += sizeof(uint64_t)) {
      uint64_t word;
      if (saved_) {
        memcpy(&word, static_cast<char*>(table) + at, sizeof(word));
        saved_->Push(word);
      } else {
        memcpy(static_cast<char*>(table) + at, next_++, sizeof(word));
      }
    }
    if (audit_) [[unlikely]]
      audit_->Excuse(table, size);
  }

  // Tells an audit that Step may change `field`. Call it last for one that Step never reads, or
  // whose parts that matter have been listed.
  void Excuse(const auto& field) {
    if (audit_) [[unlikely]]
      audit_->Excuse(&field, sizeof(field));
  }

 private:
  static constexpr int kIndexBits = 16, kValueBits = 64 - kIndexBits;
  static constexpr uint64_t kValueMask = (uint64_t{1} << kValueBits) - 1;

  // Most fields are zero, so only the others are kept, each with its place in the order.
  uint64_t Exchange(uint64_t value) {
    const uint64_t index = index_++;
    if (saved_) {
      if (value) saved_->Push(index << kValueBits | value);
      return value;
    }
    return next_ != end_ && *next_ >> kValueBits == index ? *next_++ & kValueMask : 0;
  }

  const Time now_;
  Words* const saved_ = nullptr;
  Audit* const audit_ = nullptr;
  const uint64_t *next_ = nullptr, *const end_ = nullptr;
  uint32_t index_ = 0;
};

#endif  // KBENCH_SIM_ENGINE_STATE_H_
