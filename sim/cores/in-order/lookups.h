// The caches and the predictor. What they hold follows from the order of the program alone, so they
// run ahead of the timing, and tell it in a signature how each look-up went.
#ifndef KBENCH_SIM_CORES_IN_ORDER_LOOKUPS_H_
#define KBENCH_SIM_CORES_IN_ORDER_LOOKUPS_H_

#include "cores/in-order/decoded.h"
#include "cores/in-order/tags.h"

namespace in_order {

// A signature names a region's speed, since regions with the same wait states are timed alike.
class Speeds {
 public:
  static constexpr uint32_t kBits = 3, kMost = 1 << kBits;

  explicit Speeds(const Memory& memory) {
    uint32_t count = 1;  // the first has no wait states
    for (int i = 0; i < memory.count(); ++i) {
      const Region& region = memory.region(i);
      uint8_t& speed = of_region_[region.index];
      while (speed < count && waits_[speed] != region.wait_states) ++speed;
      Require(speed < kMost, "an in-order core's regions may have only 7 different wait states");
      if (speed == count) waits_[count++] = region.wait_states;
    }
  }

  uint8_t Of(const Region& region) const {
    return region.index < kMaxRegions ? of_region_[region.index] : 0;
  }
  uint32_t wait_states(uint32_t speed) const { return waits_[speed]; }

 private:
  uint8_t of_region_[kMaxRegions] = {};
  uint32_t waits_[kMost] = {};
};

struct AccessOutcome {
  enum Kind : uint8_t {
    kNear,      // a hit, or tightly coupled; `other` has a bit for each recent store that it reads
    kOnBus,     // the word itself crosses the bus
    kFills,     // its line
    kReplaces,  // the same, after it has written back a line whose speed is `other`
  };
  Kind kind;
  uint8_t speed = 0, other = 0;

  uint64_t signature() const { return kind | speed << 2 | other << (2 + Speeds::kBits); }
  static AccessOutcome Of(uint64_t signature) {
    return {static_cast<Kind>(signature & 3),
            static_cast<uint8_t>((signature >> 2) % Speeds::kMost),
            static_cast<uint8_t>((signature >> (2 + Speeds::kBits)) % Speeds::kMost)};
  }
};

// The bits of a fetch's signature: which of the instruction's two ends missed.
constexpr uint64_t kFirstMisses = 1, kLastMisses = 2;

// A branch's signature has this bit, and above it 1 + the stage that it was in when a wrong path
// missed the instruction cache.
constexpr uint64_t kGuessedTaken = 1;

class Lookups {
 public:
  static constexpr uint32_t kSignatureBits = 2 + 2 * Speeds::kBits;

  Lookups(const Parameters& parameters, const Speeds& speeds)
      : p_(parameters),
        speeds_(speeds),
        code_(p_.code),
        data_(p_.data),
        last_cached_(p_.skips_upper_half ? ~0u >> 1 : ~0u),
        word_mask_((data_.sets() * p_.data.line_bytes - 1) & ~3u),
        history_(static_cast<int8_t*>(calloc(p_.history_entries, 1))) {
    if (!history_) abort();
  }

  [[gnu::always_inline]] uint64_t Fetch(const Decoded& in, const Region& code, uint32_t pc) {
    if (!code.is_on_bus || !p_.code.bytes) return 0;
    const uint64_t first = MissesCode(pc) ? kFirstMisses : 0;
    return first | (MissesCode(pc + in.length - 1) ? kLastMisses : 0);
  }

  [[gnu::always_inline]] uint64_t Branch(const Decoded& in, uint32_t pc, bool is_taken) {
    bool guess = in.is_guessed_taken;
    if (p_.prediction == kDynamic && in.op_class == OpClass::kBranch) {
      int8_t& doubt = history_[(pc + in.length - 1) / 4 & (p_.history_entries - 1)];
      guess = doubt < 0;
      doubt += is_taken ? -(doubt > -2) : doubt < 1;
    }
    if (!guess && !is_taken) return 0;
    const uint32_t last_stage = guess == is_taken ? 0 : p_.resolving_stage();
    for (uint32_t stage = 0; stage <= last_stage && stage < kStages; ++stage) {
      const int32_t stray = in.strays[guess][stage];
      if (stray && MissesCode(pc + stray)) return guess | (stage + 1) << 1;
    }
    return guess;
  }

  [[gnu::always_inline]] AccessOutcome Load(const Access& access) {
    if (!IsCached(access)) [[unlikely]]
      return Uncached(access);
    ++data_accesses;
    if (!data_.Find(access.address)) [[unlikely]]
      return Fill(access, false);
    const Bytes read = BytesOf(access);
    const uint8_t overlaps = read.Overlaps(stored_[0]) | read.Overlaps(stored_[1]) << 1;
    return {AccessOutcome::kNear, 0, overlaps};
  }

  [[gnu::always_inline]] AccessOutcome Store(const Access& access) {
    NoteStore();
    if (!IsCached(access)) [[unlikely]]
      return Uncached(access);
    Tags::Line* const line = data_.Find(access.address);
    if (p_.replays && (line || p_.writes_back)) stored_[0] = BytesOf(access);
    if (!p_.writes_back) return {AccessOutcome::kOnBus, speeds_.Of(*access.region)};
    ++data_accesses;
    if (!line) return Fill(access, true);
    line->is_dirty = true;
    return {AccessOutcome::kNear};
  }

  // Any store, even one that fails or writes nothing in the cache.
  void NoteStore() {
    stored_[1] = stored_[0];
    stored_[0] = {};
  }

  void ForgetCode() {
    code_.Clear();
    last_code_tag_ = 0;
  }

  // A store that is written through is no access, since a miss would cost it nothing.
  uint64_t data_accesses = 0, data_misses = 0, write_backs = 0, code_lines = 0, code_misses = 0;

 private:
  // As the cache tells them apart before it has compared tags: by their place in a way.
  struct Bytes {
    uint32_t word, mask;
    bool Overlaps(Bytes other) const { return word == other.word && (mask & other.mask); }
  };

  Bytes BytesOf(const Access& access) const {
    return {access.address & word_mask_, ((1u << access.length) - 1) << access.address % 4};
  }

  static bool IsDevice(const Region& region) { return region.index >= kMaxRegions; }

  bool IsCached(const Access& access) const {
    return access.region->is_on_bus && !IsDevice(*access.region) && p_.data.bytes &&
           access.address <= last_cached_;
  }

  AccessOutcome Uncached(const Access& access) const {
    const bool is_on_bus = access.region->is_on_bus || IsDevice(*access.region);
    return {is_on_bus ? AccessOutcome::kOnBus : AccessOutcome::kNear, speeds_.Of(*access.region)};
  }

  AccessOutcome Fill(const Access& access, bool is_dirty) {
    const uint8_t speed = speeds_.Of(*access.region);
    const Tags::Line evicted = data_.Fill(access.address, is_dirty, speed);
    ++data_misses;
    write_backs += evicted.is_dirty;
    if (evicted.is_dirty) return {AccessOutcome::kReplaces, speed, evicted.speed};
    return {AccessOutcome::kFills, speed};
  }

  [[gnu::always_inline]] bool MissesCode(uint32_t address) {
    if (code_.TagOf(address) == last_code_tag_) return false;
    last_code_tag_ = code_.TagOf(address);
    ++code_lines;
    if (code_.Find(address)) [[likely]]
      return false;
    code_.Fill(address, false, 0);
    ++code_misses;
    return true;
  }

  const Parameters& p_;
  const Speeds& speeds_;
  Tags code_, data_;
  const uint32_t last_cached_, word_mask_;
  int8_t* const history_;
  uint32_t last_code_tag_ = 0;
  Bytes stored_[2] = {};  // the latest first
};

}  // namespace in_order

#endif  // KBENCH_SIM_CORES_IN_ORDER_LOOKUPS_H_
