#include "engine/memory.h"

#include <stdlib.h>
#include <string.h>

bool Memory::Add(uint32_t origin, uint32_t size, uint32_t row_cycles) {
  if (count_ == kMaxRegions || size == 0) return false;
  // The host gives calloc's pages only as they are touched, so a large map costs little.
  auto* bytes = static_cast<uint8_t*>(calloc(size, 1));
  auto* decoded = static_cast<Instruction*>(calloc(size / 4 + 1, sizeof(Instruction)));
  regions_[count_] = {origin, size, row_cycles, static_cast<uint32_t>(count_), bytes, decoded};
  for (uint32_t page = origin >> 16; page <= (origin + size - 1) >> 16; ++page) {
    likely_[page] = static_cast<uint8_t>(count_);
  }
  ++count_;
  return bytes && decoded;
}

Region* Memory::Search(uint32_t address, uint32_t length) {
  for (int i = 0; i < count_; ++i) {
    if (regions_[i].Holds(address, length)) return &regions_[i];
  }
  return nullptr;
}

void Memory::ForgetDecoded() {
  for (int i = 0; i < count_; ++i) {
    free(regions_[i].decoded);
    regions_[i].decoded =
        static_cast<Instruction*>(calloc(regions_[i].size / 4 + 1, sizeof(Instruction)));
    if (!regions_[i].decoded) abort();
  }
}

const Instruction& DecodeAt(Region& region, uint32_t pc, const Isa& isa, uint32_t row_bytes) {
  auto decode = [&](uint32_t address) {
    uint32_t word = 0;
    if (region.Holds(address, 4)) memcpy(&word, region.At(address), 4);
    return Decode(word, isa);
  };
  Instruction decoded = decode(pc);
  decoded.row_supply = 1;
  for (uint32_t at = pc; (at + 4) % row_bytes && !decode(at).is_predicted_taken; at += 4) {
    ++decoded.row_supply;
  }
  return region.decoded[(pc - region.origin) / 4] = decoded;
}
