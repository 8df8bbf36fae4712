// The instructions that have been decoded, by address.
#ifndef KBENCH_SIM_ENGINE_DECODE_CACHE_H_
#define KBENCH_SIM_ENGINE_DECODE_CACHE_H_

#include <stdlib.h>

#include "engine/list.h"
#include "engine/memory.h"
#include "isa/instruction.h"

template <typename Decoded>
class DecodeCache {
 public:
  // A part of one region, with an entry for each 2 bytes. Those not filled are Op::kUndecoded.
  struct Page {
    uint32_t origin, halves;
    const Region* region;
    Decoded* entries;

    // Rotating puts a misaligned pc out of range too, so the run loop needs only one test.
    uint32_t Index(uint32_t pc) const { return __builtin_rotateright32(pc - origin, 1); }
    bool Holds(uint32_t pc) const { return Index(pc) < halves; }
    Decoded& At(uint32_t pc) const { return entries[Index(pc)]; }
  };

  // The page for the instruction at `pc`, which is aligned and in `region`.
  [[gnu::noinline]] const Page& PageOf(const Region& region, uint32_t pc) {
    for (const Page& page : pages_) {
      if (page.Holds(pc)) return page;
    }
    const uint32_t aligned = pc - pc % kPageBytes;
    const uint32_t origin = aligned > region.origin ? aligned : (region.origin + 1) & ~1u;
    const uint32_t in_page = kPageBytes - (origin - aligned);
    const uint32_t in_region = region.size - (origin - region.origin);
    const uint32_t halves = (in_page < in_region ? in_page : in_region) / 2;
    auto* entries = static_cast<Decoded*>(calloc(halves, sizeof(Decoded)));
    if (!entries) abort();
    pages_.Push({origin, halves, &region, entries});
    return pages_[pages_.size() - 1];
  }

  void Fill(Decoded& entry, const Decoded& decoded) {
    entry = decoded;
    filled_.Push(&entry);
  }

  void Forget() {
    for (Decoded* entry : filled_) entry->op = Op::kUndecoded;
    filled_.Truncate(0);
  }

 private:
  // Most programs fit in one page, and a region of gigabytes needs no table for the rest.
  static constexpr uint32_t kPageBytes = 1 << 20;

  List<Page> pages_;
  List<Decoded*> filled_;
};

#endif  // KBENCH_SIM_ENGINE_DECODE_CACHE_H_
