// The target's memory map: RAM regions, and a UART that only transmits.
#ifndef KBENCH_SIM_ENGINE_MEMORY_H_
#define KBENCH_SIM_ENGINE_MEMORY_H_

#include <stdint.h>

#include "isa/instruction.h"

constexpr int kMaxRegions = 16;

struct Region {
  uint32_t origin;
  uint32_t size;
  uint32_t row_cycles;  // for each row that an access touches
  uint32_t index;
  uint8_t* bytes;
  Instruction* decoded;  // one for each word, made when the region first runs

  bool Holds(uint32_t address, uint32_t length) const {
    return uint64_t{address - origin} + length <= size;
  }
  uint8_t* At(uint32_t address) const { return bytes + (address - origin); }
};

// A store to `data` prints its low byte. A load from `status` gives `idle`, and any other gives 0.
struct Uart {
  Region registers;
  uint32_t data, status, idle;
};

class Memory {
 public:
  // False if there is no room for it.
  bool Add(uint32_t origin, uint32_t size, uint32_t row_cycles);

  // The region that holds the whole range, or null.
  Region* Find(uint32_t address, uint32_t length) {
    Region& likely = regions_[likely_[address >> 16]];
    return likely.Holds(address, length) ? &likely : Search(address, length);
  }

  int count() const { return count_; }
  void ForgetDecoded();

  Uart uart = {};

 private:
  Region* Search(uint32_t address, uint32_t length);

  Region regions_[kMaxRegions] = {};
  int count_ = 0;
  uint8_t likely_[1 << 16] = {};  // for each 64 KiB, the last region that was added in it
};

// The instruction at `pc`, which is in `region`, decoded now if it has not been.
const Instruction& DecodeAt(Region& region, uint32_t pc, const Isa& isa, uint32_t row_bytes);

#endif  // KBENCH_SIM_ENGINE_MEMORY_H_
