#include "selftest/guard.h"
#include "selftest/plan.h"
#include "selftest/record.h"
#include "selftest/steps.h"

extern "C" {  // in loads.S
uint32_t TimeLoads(uint32_t address, uint32_t stride, uint32_t count);
uint32_t TimeEmptyLoop(uint32_t address, uint32_t stride, uint32_t count);
}

namespace kbench::selftest {
namespace {

// Memory is tried in runs of this many bytes, spread evenly where a region has too many.
constexpr uint32_t kRun = 64;
constexpr uint32_t kMostRuns = 4096;
constexpr uint32_t kMostLoads = 256;

enum Verdict : uint32_t { kHolds, kFull, kWrong, kTraps, kAliases };

struct Outcome {
  Verdict verdict;
  uint32_t address;
  uint32_t detail;  // the wrong bits, the trap's cause, or the alias
  uint32_t good_bytes;
};

volatile uint32_t& Word(uint32_t address) { return *reinterpret_cast<volatile uint32_t*>(address); }

// Otherwise the cache would answer for a memory that is not there.
void Flush() {
  if (kPlan.has_kelvin_cache) asm volatile(".word 0x26000077" ::: "memory");  // flushall
}

bool IsFree(uint32_t run) {
  for (const Span* span = kPlan.in_use; span->size; ++span) {
    if (run - span->origin < span->size || span->origin - run < kRun) return false;
  }
  return true;
}

// Whether stores to `stored` show at `seen`. It puts back what was there, which may be code.
bool Aliases(uint32_t stored, uint32_t seen) {
  bool follows = false;
  Guarded([&follows, stored, seen] {
    const uint32_t kept = Word(stored), before = Word(seen);
    Word(stored) = ~before;
    Flush();
    const uint32_t during = Word(seen);
    Word(stored) = before;
    Flush();
    const uint32_t after = Word(seen);
    Word(stored) = kept;
    Flush();
    follows = during == ~before && after == before;
  });
  return follows;
}

// A bus with nothing on it can echo the last store, which is no alias.
bool Holds(uint32_t address) {
  bool holds = false;
  Guarded([&holds, address] {
    const uint32_t first = Word(address), second = Word(address + 4);
    Word(address) = 0x5AA5C33C;
    Word(address + 4) = 0xA55A3CC3;
    Flush();
    const uint32_t seen = Word(address);
    Word(address) = first;
    Word(address + 4) = second;
    Flush();
    holds = seen == 0x5AA5C33C;
  });
  return holds;
}

// This comes before the pattern, which through an alias would overwrite the self-test.
Outcome FindAlias(const Span& region, uint32_t free) {
  if (!Holds(free)) return {};
  const uint32_t offset = free - region.origin;
  for (uint32_t bit = 4; bit && bit < region.size; bit <<= 1) {
    const uint32_t other = offset ^ bit;
    if (other <= region.size - 4 && Aliases(free, region.origin + other)) {
      return {kAliases, free, region.origin + other, 0};
    }
  }
  for (const Span* earlier = kPlan.regions; earlier != &region; ++earlier) {
    uint32_t mask = 3;
    while (mask < earlier->size - 1) mask = mask << 1 | 1;
    const uint32_t mirrors[] = {offset & mask, (free - earlier->origin) & mask};
    for (const uint32_t mirror : mirrors) {
      if (mirror < earlier->size && Aliases(free, earlier->origin + mirror)) {
        return {kAliases, free, earlier->origin + mirror, 0};
      }
    }
  }
  return {};
}

uint32_t Pattern(uint32_t address) { return address ^ address << 15 ^ 0x5AA5C33C; }

// Stores or checks the pattern below the offset `end`. `at` and `good_bytes` outlive a trap.
[[gnu::noinline]] uint32_t Sweep(const Span& region, uint32_t end, uint32_t inversion, bool stores,
                                 volatile uint32_t& at, volatile uint32_t& good_bytes) {
  uint32_t stride = kRun;
  while (stride < region.size / kMostRuns) stride <<= 1;
  const uint32_t last = (region.size - kRun) & -kRun;
  good_bytes = 0;
  for (uint32_t offset = 0; offset < end;) {
    const uint32_t run = region.origin + offset;
    if (IsFree(run)) {
      for (uint32_t address = run; address != run + kRun; address += 4) {
        at = address;
        const uint32_t wanted = Pattern(address) ^ inversion;
        if (stores) {
          Word(address) = wanted;
        } else if (const uint32_t wrong_bits = Word(address) ^ wanted) {
          return wrong_bits;
        }
      }
      good_bytes = good_bytes + kRun;
    }
    if (offset == last) break;
    offset = last - offset < stride ? last : offset + stride;
  }
  return 0;
}

// All is stored before any is read, and then again inverted. The lowest failure is the one told.
Outcome TryPattern(const Span& region) {
  Outcome outcome = {};
  volatile uint32_t at = 0, good_bytes = 0;
  uint32_t end = region.size;
  for (uint32_t pass = 0; pass < 4; ++pass) {
    uint32_t wrong_bits = 0;
    const Trap trap = Guarded([&] {
      wrong_bits = Sweep(region, end, pass & 2 ? ~0u : 0, !(pass & 1), at, good_bytes);
      Flush();
    });
    if (trap.happened || wrong_bits) {
      outcome = {trap.happened ? kTraps : kWrong, at, trap.happened ? trap.cause : wrong_bits, 0};
      end = (at - region.origin) & -kRun;
    }
  }
  outcome.good_bytes = good_bytes;
  return outcome;
}

Outcome TryRegion(const Span& region) {
  for (uint32_t offset = 0; region.size - offset >= kRun; offset += kRun) {
    if (IsFree(region.origin + offset)) {
      const Outcome alias = FindAlias(region, region.origin + offset);
      return alias.verdict == kAliases ? alias : TryPattern(region);
    }
  }
  return {kFull, 0, 0, 0};
}

struct Costs {
  uint32_t loads, empty, repeated, spread;
};

// Each loop runs once beforehand, to fill the instruction cache.
Costs TimeRegion(const Span& region) {
  const uint32_t loads = region.size / kRun < kMostLoads ? region.size / kRun : kMostLoads;
  Costs costs = {};
  Guarded([&] {
    TimeEmptyLoop(region.origin, 0, loads);
    costs.empty = TimeEmptyLoop(region.origin, 0, loads);
    TimeLoads(region.origin, 0, loads);
    costs.repeated = TimeLoads(region.origin, 0, loads);
    Flush();
    costs.spread = TimeLoads(region.origin, kRun, loads);
    costs.loads = loads;
  });
  return costs;
}

}  // namespace

void TestMemory(bool can_time) {
  for (const Span* region = kPlan.regions; region->size; ++region) {
    const Outcome outcome = TryRegion(*region);
    const Costs costs = can_time && outcome.verdict == kHolds ? TimeRegion(*region) : Costs{};
    Record("memory", outcome.verdict, outcome.address, outcome.detail, outcome.good_bytes,
           costs.loads, costs.empty, costs.repeated, costs.spread);
  }
}

}  // namespace kbench::selftest
