// The instructions that have been decoded, by address.
#ifndef KBENCH_SIM_ENGINE_DECODE_CACHE_H_
#define KBENCH_SIM_ENGINE_DECODE_CACHE_H_

#include <stdlib.h>

#include "engine/job.h"
#include "engine/list.h"
#include "engine/memory.h"
#include "isa/decode.h"

template <typename Decoded>
class DecodeCache {
 public:
  explicit DecodeCache(Job& job)
      : job_(job), memory_(job.memory), shift_(job.hart.isa.zca ? 1 : 2) {}

  // Null if no instruction can be fetched from there. It stays in place until Forget.
  [[gnu::always_inline]] const Decoded* At(uint32_t pc, auto& core) {
    if (Index(page_, pc) >= page_.size && !TurnTo(pc)) [[unlikely]]
      return nullptr;
    Decoded& entry = page_.entries[Index(page_, pc)];
    return entry.op != Op::kUndecoded || Fill(entry, pc, core) ? &entry : nullptr;
  }

  // That of the last instruction that At gave.
  const Region& region() const { return *page_.region; }

  void Forget() {
    for (Decoded* entry : filled_) entry->op = Op::kUndecoded;
    filled_.Truncate(0);
    ++generation_;
  }
  uint64_t generation() const { return generation_; }

 private:
  // A part of one region, with an entry for each place where an instruction can start.
  struct Page {
    uint32_t origin, size;
    const Region* region;
    Decoded* entries;
  };

  // Most programs fit in one page, and a region of gigabytes needs no table for the rest.
  static constexpr uint32_t kPageBytes = 1 << 20;

  // Rotating puts a misaligned pc out of range too.
  uint32_t Index(const Page& page, uint32_t pc) const {
    return (pc - page.origin) >> shift_ | (pc - page.origin) << (32 - shift_);
  }

  [[gnu::noinline]] bool TurnTo(uint32_t pc) {
    const uint32_t step = 1u << shift_;
    const Region* region = pc % step ? nullptr : memory_.Find(pc, step);
    if (!region) return false;
    for (const Page& page : pages_) {
      if (Index(page, pc) >= page.size) continue;
      page_ = page;
      return true;
    }
    const uint32_t aligned = pc - pc % kPageBytes;
    const uint32_t origin =
        aligned > region->origin ? aligned : (region->origin + step - 1) & -step;
    const uint32_t in_page = kPageBytes - (origin - aligned);
    const uint32_t in_region = region->size - (origin - region->origin);
    const uint32_t size = (in_page < in_region ? in_page : in_region) / step;
    page_ = {origin, size, region, static_cast<Decoded*>(calloc(size, sizeof(Decoded)))};
    if (!page_.entries) abort();
    pages_.Push(page_);
    return true;
  }

  [[gnu::noinline]] bool Fill(Decoded& entry, uint32_t pc, auto& core) {
    const Decoded decoded = core.Decode(*page_.region, pc);
    if (!page_.region->Holds(pc, decoded.length)) return false;
    entry = decoded;
    entry.is_watched = job_.bounds.Watches(pc, job_.hart, memory_);
    filled_.Push(&entry);
    return true;
  }

  Job& job_;
  Memory& memory_;
  const uint32_t shift_;
  Page page_ = {};
  List<Page> pages_;
  List<Decoded*> filled_;
  uint64_t generation_ = 0;
};

#endif  // KBENCH_SIM_ENGINE_DECODE_CACHE_H_
