// The target's memory map: RAM regions, and a UART that only transmits.
#ifndef KBENCH_SIM_ENGINE_MEMORY_H_
#define KBENCH_SIM_ENGINE_MEMORY_H_

#include <stdint.h>
#include <string.h>

constexpr int kMaxRegions = 16;

struct Region {
  uint32_t origin;
  uint32_t size;
  bool is_on_bus;  // as opposed to tightly coupled
  uint32_t wait_states;
  uint32_t index;  // in the order of the job; that of the UART or a device is kMaxRegions
  uint8_t* bytes;
  bool is_itcm = false;  // the core fetches and loads from it by one port, and cannot store to it

  bool Holds(uint32_t address, uint32_t length) const {
    return uint64_t{address - origin} + length <= size;
  }
  uint8_t* At(uint32_t address) const { return bytes + (address - origin); }

  // What is past the region's end is 0, which is no instruction.
  uint32_t WordAt(uint32_t address) const {
    uint32_t word = 0;
    if (Holds(address, 2)) memcpy(&word, At(address), Holds(address, 4) ? 4 : 2);
    return word;
  }
};

// A store to `data` prints its low byte. A load from `status` gives `idle`, and any other gives 0.
struct Uart {
  Region registers;
  uint32_t data, status, idle;
};

class Memory {
 public:
  // False if there is no room for it.
  bool Add(uint32_t origin, uint32_t size, bool is_on_bus, uint32_t wait_states, bool is_itcm);

  // Adds a second view of the last region, with its bytes and its index. False if there is none.
  bool AliasLast(uint32_t origin);

  // The region that holds the whole range, or null.
  [[gnu::always_inline]] Region* Find(uint32_t address, uint32_t length) {
    Region& likely = regions_[likely_[address >> 16]];
    return likely.Holds(address, length) ? &likely : Search(address, length);
  }

  int count() const { return count_; }
  const Region& region(int index) const { return regions_[index]; }

  Uart uart = {};

 private:
  Region* Search(uint32_t address, uint32_t length);

  Region regions_[kMaxRegions] = {};
  Region aliases_[kMaxRegions] = {};
  int count_ = 0;
  uint8_t likely_[1 << 16] = {};  // for each 64 KiB, the last region that was added in it
};

#endif  // KBENCH_SIM_ENGINE_MEMORY_H_
