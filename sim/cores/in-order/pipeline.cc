#include "cores/in-order/pipeline.h"

namespace in_order {

void Pipeline::Step(const Decoded& in, const Region& code, uint32_t pc, const Effect& effect) {
  code_ = &code;
  Blame blame(now_);
  Passage at;
  Fetch(in, code, pc, effect.fetch_signature, at, blame);
  Flow(in, in.op == Op::kCustom ? effect.signature : in.immediate, 0, at, blame);

  const bool loads = in.op_class == OpClass::kLoad || in.op == Op::kAmo;
  const bool stores = in.op_class == OpClass::kStore && !(effect.signature & kDoesNotStore);
  if (loads) AwaitMemory(AccessOutcome::Of(effect.signature), false, in, pc, at, blame);
  if (stores) {
    const uint32_t shift = loads ? Lookups::kSignatureBits : 0;
    if (loads) holds_.Add(at.write_back, at.write_back + 1, Stall::kLoad);
    at.write_back += loads;
    AwaitMemory(AccessOutcome::Of(effect.signature >> shift), true, in, pc, at, blame);
  }
  if (in.op_class == OpClass::kStore) {
    stored_[1] = stored_[0];
    stored_[0] = at.write_back;
  }
  Publish(in, at);
  now_ = at.execute;
  stall_ = blame.worst();

  fetched_ = at.arrived;
  arrives_ = at.decode + 1;
  is_redirected_ = false;
  if (IsBranchOrJump(in)) {
    Steer(in, code, pc, effect, at);
  } else if (in.op == Op::kFenceI) {  // it empties a set of the cache in each cycle
    Redirect(at.write_back + p_.code.bytes / p_.code.line_bytes / p_.code.ways, Stall::kDrain);
  }
  holds_.Forget(fetched_);
  bus_.Forget(fetched_);
}

// Starts from a new address in the first cycle that the pipeline allows.
void Pipeline::Refetch(Time from, Passage& at) const {
  at.arrived = from;
  for (uint32_t stage = 0; stage <= p_.taken_penalty; ++stage) {
    at.fetched = at.arrived;
    at.arrived = holds_.Free(at.fetched) + 1;
  }
}

void Pipeline::Redirect(Time from, Stall cause) {
  Passage next;
  Refetch(from, next);
  fetched_ = next.fetched;
  arrives_ = next.arrived;
  is_redirected_ = true;
  redirection_ = cause;
}

// With no cache, each word takes its memory's time. It does not compete with data for the bus.
void Pipeline::TakeWord(const Region& code, Passage& at, Blame& blame) const {
  if (code.is_on_bus && p_.code.bytes) return;
  const Time took = code.is_on_bus ? bus_.CyclesFor(4, code.wait_states) : 1 + code.wait_states;
  const Time arrived = Later(at.arrived, at.fetched + took);
  blame.Charge(Stall::kFetch, at.arrived, arrived);
  at.arrived = arrived;
}

void Pipeline::TakeSecondWord(Passage& at) const {
  at.fetched = at.arrived;
  at.arrived = holds_.Free(at.fetched) + 1;
}

// Gives the cycle in which fetching can go on.
Time Pipeline::FillCode(Time missed, const Region& code) {
  return bus_.FetchLine(missed + 1, bus_.CyclesFor(p_.code.line_bytes, code.wait_states)) + 1;
}

void Pipeline::Fetch(const Decoded& in, const Region& code, uint32_t pc, uint64_t misses,
                     Passage& at, Blame& blame) {
  at.fetched = fetched_;
  at.arrived = arrives_;
  if (is_redirected_) blame.Charge(redirection_, now_, at.arrived);
  auto fill = [&] {
    const Time due = at.arrived;
    Refetch(FillCode(p_.misses_in_fetch ? at.fetched : at.arrived, code), at);
    at.arrived = Later(at.arrived, due);  // what is in decode may outlast the fill
    blame.Charge(Stall::kInstructionMiss, due, at.arrived);
  };
  if (misses & kFirstMisses) fill();
  if (is_redirected_ || pc % 4 == 0) TakeWord(code, at, blame);
  if (Straddles(in, pc)) {
    if (is_redirected_ || misses & kFirstMisses) {
      TakeSecondWord(at);
      blame.Charge(is_redirected_ ? redirection_ : Stall::kInstructionMiss, at.fetched, at.arrived);
    }
    TakeWord(code, at, blame);
  }
  if (misses & kLastMisses) fill();
}

// From decode to the first cycle in write-back. `distance` is a shift's. It cannot leave execute
// before `executes`.
void Pipeline::Flow(const Decoded& in, uint32_t distance, Time executes, Passage& at,
                    Blame& blame) {
  const uint8_t last_ready = in.reads[ready_[in.reads[1]] > ready_[in.reads[0]]];
  holds_.Add(at.arrived, ready_[last_ready], awaited_[last_ready]);
  at.decode = holds_.Free(at.arrived, &blame);

  const Time entered = at.decode + 1;
  if (in.is_shift && distance % 32 > p_.shift_bits) {
    const Time started = holds_.Free(entered, &blame);
    holds_.Add(started, started + (distance % 32 - 1) / p_.shift_bits, Stall::kShifter);
  } else if (in.op == Op::kCsr) {
    holds_.Add(entered, drained_, Stall::kDrain);
  } else if (in.op == Op::kUser) {
    // It is answered in the next cycle, since the engine adds the rest of its latency.
    const Time started = Later(entered, Later(settled_, custom_free_));
    custom_free_ = started + 1 + p_.custom_gap;
    holds_.Add(entered, started, Stall::kCustom);
  }
  holds_.Add(entered, executes, Stall::kDataMiss);
  at.execute = holds_.Free(entered, &blame);

  holds_.Add(at.execute + 1, at.execute + in.memory_cycles, in.busy_stall);
  at.memory = holds_.Free(at.execute + 1);
  at.write_back = at.memory + 1;
}

// Keeps the instruction in write-back until its access is done with, or sends it round again.
void Pipeline::AwaitMemory(AccessOutcome outcome, bool is_store, const Decoded& in, uint32_t pc,
                           Passage& at, Blame& blame) {
  auto hold_until = [&](Time cycle, Stall cause) {
    holds_.Add(at.write_back, cycle, cause);
    at.write_back = Later(at.write_back, cycle);
  };
  auto move = [&](uint32_t bytes, uint32_t speed, Stall cause) {
    hold_until(bus_.room(), cause);
    const Time asked = at.write_back + (p_.queue_entries > 0);  // a queue is a register
    return bus_.MoveData(asked, bus_.CyclesFor(bytes, speeds_.wait_states(speed)));
  };
  switch (outcome.kind) {
    case AccessOutcome::kNear:
      hold_until(at.write_back + speeds_.wait_states(outcome.speed), Stall::kUncached);
      for (uint32_t i = 0; i < 2; ++i) {
        if (!(outcome.other >> i & 1) || stored_[i] < at.execute) continue;
        const bool stalls = StallsOnWrongPath(in, pc, false, at, at.write_back);
        return Replay(at.write_back + stalls, 0, Stall::kReplay, in, pc, at, blame);
      }
      return;
    case AccessOutcome::kOnBus:
      if (!is_store) return hold_until(move(4, outcome.speed, Stall::kUncached), Stall::kUncached);
      if (const Time end = move(4, outcome.speed, Stall::kStoreQueue); !p_.queue_entries) {
        hold_until(end - 1, Stall::kStoreQueue);
      }
      return;
    case AccessOutcome::kReplaces: move(p_.data.line_bytes, outcome.other, Stall::kDataMiss); break;
    case AccessOutcome::kFills: break;
  }
  const Time filled = move(p_.data.line_bytes, outcome.speed, Stall::kDataMiss);
  if (!p_.replays) return hold_until(filled, Stall::kDataMiss);
  Replay(at.write_back + 2, filled + 1, Stall::kDataMiss, in, pc, at, blame);
}

void Pipeline::Replay(Time from, Time executes, Stall cause, const Decoded& in, uint32_t pc,
                      Passage& at, Blame& blame) {
  Refetch(from, at);
  if (Straddles(in, pc)) TakeSecondWord(at);
  blame.Charge(cause, at.execute, at.arrived + 1);
  Flow(in, 0, executes, at, blame);
}

// What later instructions wait for.
void Pipeline::Publish(const Decoded& in, const Passage& at) {
  // A reader waits for every write that is under way, even one that a later write replaces.
  if (const Time ready = at.Leaves(in.use_penalty) + 1; in.writes && ready > ready_[in.writes]) {
    ready_[in.writes] = ready;
    awaited_[in.writes] = in.use_stall;
  }
  drained_ = at.write_back + 1;
  if (in.has_side_effect) settled_ = drained_;
}

void Pipeline::Steer(const Decoded& in, const Region& code, uint32_t pc, const Effect& effect,
                     const Passage& at) {
  const bool is_taken = in.op_class != OpClass::kBranch || effect.is_taken;
  const bool guess = effect.signature & kGuessedTaken;
  if (!is_taken && !guess) return;
  const uint32_t stage = guess == is_taken ? 0 : p_.resolving_stage();
  const Time from = RedirectsIn(stage, in, pc, guess, at);
  if (const uint32_t missed_in = effect.signature >> 1) {
    return Redirect(Later(from, FillCode(at.Enters(missed_in - 1), code)), Stall::kInstructionMiss);
  }
  Redirect(from, Stall::kBranch);
}

// The cycle in which an instruction in `stage` can start a fetch. What it is about to discard may
// delay that, unless it has waited in its stage, and so has discarded it already.
Time Pipeline::RedirectsIn(uint32_t stage, const Decoded& in, uint32_t pc, bool is_guessed_taken,
                           const Passage& at) const {
  const Time cycle = at.Leaves(stage);
  if (cycle != at.Enters(stage)) return cycle;
  if (!stage)
    return cycle + (is_guessed_taken && decoder_.Alone(*code_, pc + in.length).keeps_word);
  return cycle + StallsOnWrongPath(in, pc, is_guessed_taken, at, cycle);
}

// Runs what follows `in` on a copy of the pipeline, as far as `cycle`.
bool Pipeline::StallsOnWrongPath(const Decoded& in, uint32_t pc, bool is_guessed_taken,
                                 const Passage& at, Time cycle) const {
  Pipeline shadow = *this;
  shadow.Publish(in, at);
  Blame nobody(0);
  Decoded last = in;
  for (Passage next = at;; is_guessed_taken = last.is_guessed_taken) {
    if (is_guessed_taken && next.arrived < cycle) {
      shadow.Refetch(RedirectsIn(0, last, pc, true, next), next);
      pc += last.immediate;
      last = decoder_.Alone(*code_, pc);
      if (Straddles(last, pc)) shadow.TakeSecondWord(next);
    } else {
      next.fetched = next.arrived;
      next.arrived = next.decode + 1;
      pc += last.length;
      last = decoder_.Alone(*code_, pc);
    }
    if (next.arrived > cycle) {
      return shadow.holds_.Free(cycle) != cycle || (next.fetched <= cycle && last.keeps_word);
    }
    shadow.Flow(last, last.op == Op::kCustom ? 0 : last.immediate, 0, next, nobody);
    shadow.Publish(last, next);
  }
}

void Pipeline::VisitState(StateVisitor& state) {
  state.Exact(now_);
  state.Exact(fetched_);
  state.Exact(arrives_);
  state.Value(is_redirected_);
  state.ValueIf(is_redirected_, redirection_);
  holds_.VisitState(state, fetched_);
  bus_.VisitState(state, fetched_);
  for (uint32_t i = 1; i < 32; ++i) {
    state.Floored(ready_[i], arrives_);
    state.ValueIf(ready_[i] > arrives_, awaited_[i]);
  }
  state.Floored(drained_, arrives_);
  state.Floored(settled_, arrives_);
  state.Floored(custom_free_, arrives_);
  for (Time& stored : stored_) state.Floored(stored, arrives_);
  state.Excuse(stall_);
  state.Excuse(code_);
}

}  // namespace in_order
