// Which lines a cache holds.
#ifndef KBENCH_SIM_CORES_IN_ORDER_TAGS_H_
#define KBENCH_SIM_CORES_IN_ORDER_TAGS_H_

#include "cores/in-order/parameters.h"

namespace in_order {

class Tags {
 public:
  struct Line {
    uint32_t tag;  // 0 if it is empty
    bool is_dirty;
    uint8_t speed;  // of its region
  };

  explicit Tags(const CacheShape& shape)
      : shift_(__builtin_ctz(shape.line_bytes)),
        ways_(shape.ways),
        sets_(shape.bytes ? shape.bytes / shape.line_bytes / shape.ways : 1),
        lines_(static_cast<Line*>(calloc(sets_ * ways_, sizeof(Line)))) {
    if (!lines_) abort();
  }

  uint32_t sets() const { return sets_; }
  uint32_t TagOf(uint32_t address) const { return (address >> shift_) + 1; }

  // Null for a miss. Each set is kept in the order of use, the latest first.
  [[gnu::always_inline]] Line* Find(uint32_t address) {
    Line* const set = SetOf(address);
    if (set->tag == TagOf(address)) [[likely]]
      return set;
    for (uint32_t way = 1; way < ways_; ++way) {
      if (set[way].tag != TagOf(address)) continue;
      PutFirst(set, way, set[way]);
      return set;
    }
    return nullptr;
  }

  // Gives the line that made room.
  Line Fill(uint32_t address, bool is_dirty, uint8_t speed) {
    Line* const set = SetOf(address);
    const Line evicted = set[ways_ - 1];
    PutFirst(set, ways_ - 1, {TagOf(address), is_dirty, speed});
    return evicted;
  }

  void Clear() { memset(lines_, 0, sets_ * ways_ * sizeof(Line)); }

 private:
  Line* SetOf(uint32_t address) const { return lines_ + (address >> shift_ & (sets_ - 1)) * ways_; }

  static void PutFirst(Line* set, uint32_t way, Line line) {
    for (; way; --way) set[way] = set[way - 1];
    *set = line;
  }

  const uint32_t shift_, ways_, sets_;
  Line* const lines_;
};

}  // namespace in_order

#endif  // KBENCH_SIM_CORES_IN_ORDER_TAGS_H_
