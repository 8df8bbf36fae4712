// The timing state of each unit, for the block loop. A field that Step changes must be listed here.
#include "cores/coralnpu/pipeline.h"

namespace coralnpu {
namespace {

uint32_t Larger(uint32_t a, uint32_t b) { return a > b ? a : b; }

}  // namespace

// Nothing dispatches before now_, so for most times that is the floor.
template <bool kBlames>
void Pipeline<kBlames>::VisitState(StateVisitor& state) {
  state.Exact(now_);
  state.Floored(open_, now_);
  state.Value(lanes_used_);

  fetch_.VisitState(state);
  state.Value(row_left_);
  state.ValueIf(row_left_, row_cycles_);
  state.Floored(row_entered_, now_ - 2);

  for (int slot = 0; slot < kNoSource; ++slot) state.Floored(ready_[slot], now_);
  state.Excuse(ready_);
  state.Floored(multiplier_free_, now_);
  state.Floored(divider_free_, now_);
  state.Floored(float_free_, now_);
  load_store_.VisitState(state);
  vector_.VisitState(state, kBlames);
  vector_completions_.VisitState(state);

  state.Floored(retired_, now_);
  retirements_.VisitState(state, Larger(p_.dispatch_in_flight, p_.dispatch_retire_width), now_);

  if constexpr (kBlames) {
    // A wait until the next cycle leaves none idle, so its cause is never charged.
    auto idles = [&](Time until) { return until > now_ + 1; };
    for (int slot = 0; slot < kNoSource; ++slot)
      state.ValueIf(idles(ready_[slot]), producer_[slot]);
    state.ValueIf(idles(float_free_), float_user_);
    state.ValueIf(retired_ > now_, slowest_in_flight_);
    state.ValueIf(row_left_, fetch_stall_);
    state.Value(was_redirected_);
    state.Value(queue_stall_);
    state.Excuse(producer_);
    state.Excuse(stall_);
  } else {
    state.Excuse(float_user_);
  }
}

template void Pipeline<false>::VisitState(StateVisitor& state);
template void Pipeline<true>::VisitState(StateVisitor& state);

// Fetch can be behind dispatch, by as much as the buffer holds.
void FetchUnit::VisitState(StateVisitor& state) {
  state.Exact(next_request_);
  state.Floored(itcm_ready_, next_request_);
  rows_.VisitExactly(state, depth_);
  buffer_.VisitState(state, buffer_entries_, rows_.Back(1) + 1);
  for (Loan& loan : loans_) {
    state.Floored(loan.from, next_request_);
    state.Floored(loan.until, next_request_);
  }
}

void LoadStoreUnit::VisitState(StateVisitor& state) {
  state.Floored(free_, state.now());
  queue_.VisitState(state, p_.load_store_queue_entries, state.now());
}

// An instruction is decoded after now at the earliest, so the later stages have now as their floor.
void VectorUnit::VisitState(StateVisitor& state, bool blames) {
  const Time now = state.now();
  state.Floored(handed_over_, now - 2);
  state.ValueIf(handed_over_ == now, is_configuration_unsettled_);
  decodes_.VisitState(state, Larger(p_.vector_command_queue, p_.vector_decode_width), now - 1);
  splits_.VisitState(state, p_.vector_decoded_queue, now);

  state.Floored(dispatched_, now);
  state.ValueIf(dispatched_ > now, slots_used_);
  state.ValueIf(dispatched_ > now, ports_used_);
  dispatches_.VisitState(state, p_.vector_micro_op_queue + 1, now);

  // No micro-op dispatches before the last one did, which is the floor of all that it waits for.
  const Time floor = dispatched_ - 1;
  for (Time& ready : ready_) state.Floored(ready, dispatched_);
  Station* const stations[] = {&alus_,    &multipliers_, &float_units_,
                               &reducer_, &divider_,     &handshakes_};
  for (Station* station : stations) {
    station->starts.VisitState(state, Larger(station->units, station->entries), floor);
    station->results.VisitState(state, station->units, floor);
  }
  state.Floored(divider_free_, floor);
  state.Floored(float_divider_free_, floor);
  state.Floored(float_reducer_free_, floor);
  transfers_.VisitState(state, Larger(p_.vector_memory_pending, p_.vector_memory_results), now - 1);

  state.Floored(retired_, floor);
  retirements_.VisitState(state, Larger(p_.vector_reorder_buffer, p_.vector_retire_width), floor);

  if (blames) {
    state.ValueIf(dispatched_ > now, cause_);
    for (int v = 0; v < 32; ++v) state.ValueIf(ready_[v] > dispatched_, producer_[v]);
  }
  state.Excuse(cause_);
  state.Excuse(producer_);
  state.Excuse(has_awaited_source_);
}

// FirstHeard looks no further back than the first entry by which all was done.
void VectorCompletions::VisitState(StateVisitor& state) {
  const Time now = state.now();
  state.Floored(all_done_, now);
  for (uint32_t back = 1; back <= kKept; ++back) {
    Entry& entry = entries_[(count_ - back) % kKept];
    state.Floored(entry.all_done, now);
    if (entry.all_done == now) break;
    state.Floored(entry.done, now);
    state.ValueIf(entry.done > now, entry.pc);
  }
  state.Excuse(entries_);
  state.Excuse(count_);
}

}  // namespace coralnpu
