#include "engine/memory.h"

#include <stdlib.h>

bool Memory::Add(uint32_t origin, uint32_t size, bool is_on_bus, uint32_t wait_states,
                 bool is_itcm) {
  if (count_ == kMaxRegions || size == 0) return false;
  // The host gives calloc's pages only as they are touched, so a large map costs little.
  auto* bytes = static_cast<uint8_t*>(calloc(size, 1));
  regions_[count_] = {origin, size,   is_on_bus, wait_states, static_cast<uint32_t>(count_),
                      bytes,  is_itcm};
  for (uint32_t page = origin >> 16; page <= (origin + size - 1) >> 16; ++page) {
    likely_[page] = static_cast<uint8_t>(count_);
  }
  ++count_;
  return bytes != nullptr;
}

bool Memory::AliasLast(uint32_t origin) {
  if (!count_) return false;
  aliases_[count_ - 1] = regions_[count_ - 1];
  aliases_[count_ - 1].origin = origin;
  return true;
}

Region* Memory::Search(uint32_t address, uint32_t length) {
  for (int i = 0; i < count_; ++i) {
    if (regions_[i].Holds(address, length)) return &regions_[i];
  }
  for (int i = 0; i < count_; ++i) {
    if (aliases_[i].size && aliases_[i].Holds(address, length)) return &aliases_[i];
  }
  return nullptr;
}
