// A hash table from strings of words to plain values. Its entries live in an arena and never move.
#ifndef KBENCH_SIM_ENGINE_TABLE_H_
#define KBENCH_SIM_ENGINE_TABLE_H_

#include "engine/arena.h"

using Words = List<uint64_t>;

template <typename T>
class Table {
 public:
  struct Entry {
    T value;
    uint32_t size;

    const uint64_t* key() const { return reinterpret_cast<const uint64_t*>(this + 1); }
  };
  static_assert(sizeof(Entry) % sizeof(uint64_t) == 0);

  explicit Table(Arena& arena) : arena_(arena) { Resize(kLeastSlots); }

  // Adds an entry whose value is zero, if there is none.
  Entry& At(const uint64_t* key, uint32_t size) {
    uint64_t hash = size;
    for (uint32_t i = 0; i < size; ++i) hash = (hash ^ hash >> 29 ^ key[i]) * 0x9E3779B97F4A7C15;
    for (size_t index = hash >> 32;; ++index) {
      Slot& slot = slots_[index & mask_];
      if (!slot.entry) return Add(slot, hash, key, size);
      if (slot.hash != hash || slot.entry->size != size) continue;
      if (!size || !memcmp(slot.entry->key(), key, size * sizeof(*key))) return *slot.entry;
    }
  }

  // For when the arena is cleared.
  void Clear() {
    free(slots_);
    slots_ = nullptr;
    count_ = 0;
    Resize(kLeastSlots);
  }

 private:
  struct Slot {
    uint64_t hash;
    Entry* entry;
  };
  static constexpr size_t kLeastSlots = 64;

  [[gnu::noinline]] Entry& Add(Slot& slot, uint64_t hash, const uint64_t* key, uint32_t size) {
    auto* entry = reinterpret_cast<Entry*>(arena_.Make<char>(sizeof(Entry) + size * sizeof(*key)));
    entry->size = size;
    if (size) memcpy(static_cast<void*>(entry + 1), key, size * sizeof(*key));
    slot = {hash, entry};
    if (++count_ > mask_ / 2) Resize(2 * (mask_ + 1));
    return *entry;
  }

  void Resize(size_t count) {
    auto* slots = static_cast<Slot*>(calloc(count, sizeof(Slot)));
    if (!slots) abort();
    for (size_t old = 0; slots_ && old <= mask_; ++old) {
      if (!slots_[old].entry) continue;
      size_t index = slots_[old].hash >> 32;
      while (slots[index & (count - 1)].entry) ++index;
      slots[index & (count - 1)] = slots_[old];
    }
    free(slots_);
    slots_ = slots;
    mask_ = count - 1;
  }

  Arena& arena_;
  Slot* slots_ = nullptr;
  size_t mask_ = 0, count_ = 0;
};

#endif  // KBENCH_SIM_ENGINE_TABLE_H_
