#include "bench/auditor.h"

#include "bench/crc.h"
#include "bench/log.h"
#include "platform/platform.h"

extern "C" uint8_t kbench_arena[];  // in data.S

namespace kbench {

// Much quicker than a CRC, and a change to any one word still changes it.
uint32_t Auditor::FencedSum() const {
  uint32_t sum = 0;
  for (uint32_t i = fence_; i < fence_count_ && fences_[i].op == op_; ++i) {
    const auto* word = reinterpret_cast<const volatile uint32_t*>(kbench_arena + fences_[i].start);
    const auto* end = reinterpret_cast<const volatile uint32_t*>(kbench_arena + fences_[i].end);
    for (; word < end; ++word) sum = (sum << 5 | sum >> 27) + *word;
  }
  return sum;
}

void Auditor::Begin(const char*) {
  if (!depth_++) sum_before_ = FencedSum();
}

void Auditor::End() {
  if (--depth_) return;
  ReadCycles();  // which waits for a SIMD unit's stores
  if (stray_ < 0 && FencedSum() != sum_before_) stray_ = static_cast<int>(op_);
  while (fence_ < fence_count_ && fences_[fence_].op == op_) ++fence_;
  for (; watch_ < watch_count_ && watches_[watch_].op == op_; ++watch_) {
    const Watch& watch = watches_[watch_];
    const uint32_t crc = Crc32(0, runtime::TensorData(watch.tensor), watch.bytes);
    if (unsteady_ < 0 && crc != digests_[watch_].crc) unsteady_ = static_cast<int>(op_);
  }
  ++op_;
}

void Auditor::Print() const {
  if (unsteady_ >= 0) log::Number("unsteady", static_cast<uint32_t>(unsteady_));
  if (stray_ >= 0) log::Number("stray", static_cast<uint32_t>(stray_));
}

}  // namespace kbench
