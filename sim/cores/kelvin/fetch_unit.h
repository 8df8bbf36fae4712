// Offers instructions from the L0 cache, and fills that from the L1 cache.
#ifndef KBENCH_SIM_CORES_KELVIN_FETCH_UNIT_H_
#define KBENCH_SIM_CORES_KELVIN_FETCH_UNIT_H_

#include "cores/kelvin/cache.h"
#include "cores/kelvin/decoded.h"
#include "cores/kelvin/queue.h"

namespace kelvin {

class FetchUnit {
 public:
  FetchUnit(const Parameters& parameters, uint32_t pc)
      : lanes_(parameters.lanes),
        slot_mask_(parameters.l0_bytes / kLineBytes - 1),
        pc_(pc),
        l1_(parameters.l1_bytes) {}

  // How many instructions may dispatch in this cycle.
  uint32_t offered() const { return redirect_ == kNone ? offered_ : 0; }
  bool is_redirecting() const { return redirect_ != kNone; }

  // For the instruction that ends this cycle's group: where fetch guesses that it goes, and where
  // it goes if that is not the guess.
  void Follow(uint32_t target) { guess_ = target; }
  void Correct(uint32_t target) { correction_ = target; }

  void Empty() {
    memset(lines_, 0, sizeof(lines_));
    l1_.Empty();
  }

  [[gnu::always_inline]] void EndCycle(Time now, uint32_t dispatched, const Region& code,
                                       Bus& bus) {
    const uint32_t wanted = requests_.size() < 2 ? WantedLine(code) : kNone;
    const uint32_t target = redirect_ != kNone ? redirect_ : guess_;
    pc_ = target != kNone ? target : pc_ + 4 * dispatched;
    const uint32_t line = pc_ / kLineBytes, in_line = (kLineBytes - pc_ % kLineBytes + 3) / 4;
    auto has = [&](uint32_t n) { return Holds(n) || (n == arriving_ && target == kNone); };
    offered_ = !has(line) ? 0 : in_line >= lanes_ || has(line + 1) ? lanes_ : in_line;
    redirect_ = correction_;
    guess_ = correction_ = kNone;
    if (arriving_ != kNone) {
      lines_[arriving_ & slot_mask_] = arriving_ + 1;
      is_requested_[arriving_ & slot_mask_] = false;
      arriving_ = kNone;
    }
    if (requests_.size() && !l1_.IsBusy(now)) {
      const bool hits = l1_.Use(requests_[0], false, now, bus);
      if (hits) arriving_ = requests_.Pop();
      fills += hits;
      misses += hits && is_waiting_;
      is_waiting_ = !hits;
    }
    if (wanted != kNone) {
      requests_.Push(wanted);
      is_requested_[wanted & slot_mask_] = true;
    }
  }

  uint64_t fills = 0, misses = 0;  // of the L0 cache, and how many of those missed the L1 too

 private:
  static constexpr uint32_t kNone = ~0u;

  bool Holds(uint32_t line) const { return lines_[line & slot_mask_] == line + 1; }
  bool Needs(uint32_t line) const { return !Holds(line) && !is_requested_[line & slot_mask_]; }

  [[gnu::always_inline]] uint32_t WantedLine(const Region& code) const {
    if (redirect_ != kNone && Needs(redirect_ / kLineBytes)) return redirect_ / kLineBytes;
    const uint32_t visible = code.Holds(pc_, 4 * offered_) ? offered_ : 0;
    for (uint32_t pc = pc_; pc != pc_ + 4 * visible; pc += 4) {
      uint32_t word;
      memcpy(&word, code.At(pc), sizeof(word));
      if ((word & 0x7F) == 0x6F) {
        const uint32_t line = (pc + JumpOffset(word)) / kLineBytes;
        if (Needs(line)) return line;
        break;
      }
      if ((word & 0x8000007F) == 0x80000063 || word == kReturnWord) break;  // guessed to be taken
    }
    const uint32_t line = pc_ / kLineBytes;
    return Needs(line) ? line : Needs(line + 1) ? line + 1 : kNone;
  }

  static uint32_t JumpOffset(uint32_t word) {
    return (word >> 31 ? 0xFFF00000 : 0) | (word & 0xFF000) | (word >> 9 & 0x800) |
           (word >> 20 & 0x7FE);
  }

  const uint32_t lanes_, slot_mask_;
  uint32_t pc_, offered_ = 0;
  uint32_t guess_ = kNone, correction_ = kNone, redirect_ = kNone, arriving_ = kNone;
  bool is_waiting_ = false;
  Queue<uint32_t> requests_;
  uint32_t lines_[kMostL0Bytes / kLineBytes] = {};  // each line's number and 1, or 0
  bool is_requested_[kMostL0Bytes / kLineBytes] = {};
  Cache l1_;
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_FETCH_UNIT_H_
