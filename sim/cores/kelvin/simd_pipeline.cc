#include "cores/kelvin/simd_pipeline.h"

namespace kelvin {

SimdPipeline::SimdPipeline(const Parameters& p)
    : queue_entries_(p.simd_entries),
      unit_entries_{p.alu_entries, p.alu_entries, p.access_entries, p.engine_entries} {
  for (uint32_t i = 0; i < kPool; ++i) spare_[i] = pool_ + i;
}

void SimdPipeline::Dispatch(const SimdWord& word, uint32_t pc, Command command,
                            const VectorEffect& effect, Time now) {
  SimdWork* const work = spare_[--spare_count_];
  work->Plan(word, command, effect);
  work->pc = pc;
  work->arrival = now + 2;
  queue_.Push(work);
  is_idle_ = false;
  all_issued_ = now + 2;
}

// Each stage decides by the state at the start of the cycle.
bool SimdPipeline::Tick(Time now, DataCache* cache, Bus& bus) {
  uint32_t arrived = queue_.size();
  while (arrived && queue_[arrived - 1]->arrival > now) --arrived;
  is_full_ = arrived > queue_entries_;
  if (queue_.size() || window_size_) all_issued_ = now + 2;

  const RegisterSet held = window_size_ ? HeldRegisters() : 0;
  uint32_t room[kUnits];
  for (uint32_t u = 0; u < kUnits; ++u) room[u] = unit_entries_[u] - unit_queues_[u].size();
  RunUnits(now);
  const RegisterSet claimed = window_size_ ? Issue(held, room, now) : 0;
  while (window_size_ < kWindow && queue_.size() && queue_[0]->arrival < now) {
    window_[window_size_++] = queue_.Pop();
  }

  bool has_ended = false;
  if (cache && accesses_.size() && accesses_[0].earliest <= now) {
    const WaitingAccess& access = accesses_[0];
    if (cache->Access(access.step.address, access.step.length, access.is_store, now, bus)) {
      cache_used_ = now;
      freed_[(now + 2) % 4] |= access.step.writes;
      has_ended = accesses_.Pop().is_last;
    }
  }
  pending_[2] = pending_[1];
  pending_[1] = pending_[0];
  pending_[0] = (pending_[0] & ~freed_[now % 4]) | claimed;
  freed_[now % 4] = 0;
  is_idle_ =
      spare_count_ == kPool && !accesses_.size() && !(pending_[0] | pending_[1] | pending_[2]);
  return has_ended;
}

RegisterSet SimdPipeline::HeldRegisters() {
  RegisterSet held = 0;
  for (uint32_t u = 0; u < kUnits; ++u) {
    for (uint32_t i = 0; i < unit_queues_[u].size(); ++i) held |= unit_queues_[u][i]->reads();
    if (const SimdWork* work = running_[u]) held |= work->steps[work->next_step].held;
  }
  return held;
}

bool SimdPipeline::MayStep(Unit unit, const SimdWork& work) {
  // The engine waits even for a later instruction's write, which is how it can deadlock.
  if (unit == kEngine) return !(work.reads() & (pending_[0] | pending_[1] | pending_[2]));
  if (work.takes_both_alus && (unit == kSecondAlu || running_[kSecondAlu] != &work)) return false;
  if (const RegisterSet awaited = work.steps[work.next_step].reads & pending_[0] & ~work.writes) {
    if (work.next_step >= 2 && !(awaited & ~work.unguarded)) stale_read_pc = work.pc;
    return false;
  }
  return unit != kAccessUnit || accesses_.size() < kWaitingAccesses;
}

void SimdPipeline::RunUnits(Time now) {
  for (uint32_t u = 0; u < kUnits; ++u) {
    SimdWork* const work = running_[u];
    if (work && MayStep(static_cast<Unit>(u), *work)) {
      const SimdWork::Step& step = work->steps[work->next_step++];
      const bool is_last = work->next_step == work->step_count;
      if (u == kAccessUnit) {
        accesses_.Push({now + 1 + work->is_store, step, work->is_store, is_last});
      } else {
        freed_[(now + 1) % 4] |= step.writes;
      }
      const bool is_depthwise = work->op == SimdOp::kAdwconv || work->op == SimdOp::kVdwconv;
      convolution_steps += work->op == SimdOp::kAconv;
      depthwise_steps += is_depthwise;
      if (u == kEngine || is_depthwise) engine_ran_ = now;
      if (u < kAccessUnit) alu_ran_ = now;
      if (is_last) {
        if (work->takes_both_alus) running_[kSecondAlu] = nullptr;
        running_[u] = nullptr;
        spare_[spare_count_++] = work;
      }
    } else if (work &&
               (u == kEngine || work->steps[work->next_step].reads & pending_[0] & ~work->writes)) {
      awaited_ = now;
    }
  }
  for (uint32_t u = 0; u < kUnits; ++u) {
    if (!running_[u] && unit_queues_[u].size()) running_[u] = unit_queues_[u].Pop();
  }
}

// Gives the registers that the issued instructions will write.
RegisterSet SimdPipeline::Issue(RegisterSet held, const uint32_t* room, Time now) {
  RegisterSet unwritable = pending_[0] | held, unreadable = 0, claimed = 0;
  uint32_t ready = 0, asked[kUnits] = {};
  for (uint32_t alu = next_alu_; ready < window_size_; ++ready) {
    const SimdWork& work = *window_[ready];
    if (work.writes & unwritable || work.reads() & unreadable) {
      const uint32_t unit = work.unit == kFirstAlu ? alu % 2 : uint32_t{work.unit};
      if (!running_[unit] && !asked[unit]) awaited_ = now;
      break;
    }
    unwritable |= work.reads() | work.writes;
    unreadable |= work.writes;
    if (work.takes_both_alus) {
      ++asked[kFirstAlu];
      ++asked[kSecondAlu];
    } else {
      ++asked[work.unit == kFirstAlu ? alu++ % 2 : uint32_t{work.unit}];
    }
  }
  if (!ready) return 0;

  // A unit takes all of a cycle's instructions or none, and the two ALUs decide together.
  bool takes[kUnits];
  for (uint32_t u = 0; u < kUnits; ++u) takes[u] = asked[u] <= room[u];
  takes[kFirstAlu] &= takes[kSecondAlu];
  uint32_t kept = 0;
  for (uint32_t i = 0; i < window_size_; ++i) {
    SimdWork* const work = window_[i];
    if (i >= ready || !takes[work->unit]) {
      window_[kept++] = work;
      continue;
    }
    claimed |= work->writes;
    if (work->takes_both_alus) {
      unit_queues_[kFirstAlu].Push(work);
      unit_queues_[kSecondAlu].Push(work);
    } else {
      unit_queues_[work->unit == kFirstAlu ? next_alu_++ % 2 : uint32_t{work->unit}].Push(work);
    }
  }
  window_size_ = kept;
  return claimed;
}

}  // namespace kelvin
