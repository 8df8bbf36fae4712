#include "bench/profiler.h"

#include "bench/log.h"
#include "platform/platform.h"

namespace kbench {
namespace {

[[gnu::always_inline]] inline void PrintTable(const Profiler::Event* events, uint32_t count) {
  log::Text("\"Event\",\"Tag\",\"Ticks\"");
  log::EndLine();
  for (uint32_t i = 0; i < count; ++i) {
    log::Decimal(i);
    log::Char(',');
    log::Text(events[i].tag);
    log::Char(',');
    log::Decimal(events[i].ticks);
    log::EndLine();
  }
  for (uint32_t i = 0; i < count; ++i) {
    if (!events[i].link) continue;
    log::Key("nested ");
    log::Decimal(i);
    log::Char(' ');
    log::Decimal(events[i].link);
    log::EndLine();
  }
}

}  // namespace

// The clock is read last here and first in End, to keep the book-keeping outside the event.
void Profiler::Begin(const char* tag) {
  const uint32_t index = count_++;
  if (index >= capacity_) return;
  Event& event = events_[index];
  event.tag = tag;
  event.link = open_;
  open_ = index;
  event.ticks = ReadCycles();
}

void Profiler::End() {
  const uint64_t now = ReadCycles();
  if (count_ > capacity_) return;
  const uint32_t index = open_;
  Event& event = events_[index];
  event.ticks = now - event.ticks;
  open_ = event.link;
  event.link = count_ - index - 1;
}

void Profiler::Calibrate() {
  uint32_t spans[2] = {};
  // The second round is the one that counts: by then the code is in any cache.
  for (int pass = 0; pass < 4; ++pass) {
    const bool observed = pass & 1;
    runtime::Observe(observed ? this : nullptr);
    const uint64_t start = ReadCycles();
    runtime::EmptyOperator();
    spans[observed] = static_cast<uint32_t>(ReadCycles() - start);
    count_ = 0;
  }
  cost_ = spans[1] > spans[0] ? spans[1] - spans[0] : 0;
  cost_inside_ = static_cast<uint32_t>(events_[0].ticks);
}

// Inlined, so that an image with one profile carries no code for several.
[[gnu::always_inline]] inline void Profiler::PrintAll(const uint32_t* ends,
                                                      uint32_t inferences) const {
  if (count_ > capacity_) {
    log::Number("error events", (count_ + inferences - 1) / inferences);
    return;
  }
  uint32_t first = 0;
  for (uint32_t i = 0; i < inferences; first = ends[i++]) {
    PrintTable(events_ + first, ends[i] - first);
  }
  log::Number("event-cost", cost_);
  log::Number("event-cost-inside", cost_inside_);
}

void Profiler::Print() const { PrintAll(&count_, 1); }

void Profiler::Print(const uint32_t* ends, uint32_t inferences) const {
  PrintAll(ends, inferences);
}

}  // namespace kbench
