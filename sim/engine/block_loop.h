// The fast loop. It executes a basic block, and then looks up what that run of it does to the
// core's timing state. It agrees with the plain loop to the cycle, except on code that is changed
// with no fence.i, where either may run the old instructions.
#ifndef KBENCH_SIM_ENGINE_BLOCK_LOOP_H_
#define KBENCH_SIM_ENGINE_BLOCK_LOOP_H_

#include "engine/block_timer.h"
#include "engine/plain_loop.h"

// Each is an Op, the type that it moves, and its register.
// clang-format off
#define KBENCH_LOADS(X) \
  X(kLb, int8_t, x) X(kLh, int16_t, x) X(kLw, uint32_t, x) \
  X(kLbu, uint8_t, x) X(kLhu, uint16_t, x) X(kFlw, uint32_t, f)
#define KBENCH_STORES(X) \
  X(kSb, uint8_t, x) X(kSh, uint16_t, x) X(kSw, uint32_t, x) X(kFsw, uint32_t, f)
// clang-format on

template <Memoises C, typename Watcher>
class BlockLoop {
 public:
  using Decoded = typename C::Decoded;

  BlockLoop(Job& job, C& core, DecodeCache<Decoded>& cache, Watcher& watcher)
      : hart_(job.hart),
        memory_(job.memory),
        custom_(job.custom),
        core_(core),
        watcher_(watcher),
        plain_(job, core, cache, watcher),
        timer_(job, core, cache, watcher) {}

  // As the plain loop's, but it may run a block more than `count`.
  Stop Run(uint32_t count) {
    if (plain_calls_left_) {
      --plain_calls_left_;
      return plain_.Run(count);
    }
    const uint64_t end = hart_.retired + count, timed_runs = timer_.timed_runs();
    Stop stop = Stop::kNone;
    while (stop == Stop::kNone && hart_.retired < end) {
      if constexpr (Settles<C>) {
        if (!core_.is_settled()) {
          stop = plain_.Run(kStepsToSettle);
          continue;
        }
      }
      stop = RunBlocks(end);
      watcher_.MultiplyOut();
      if (stop == Stop::kNone) stop = plain_.Run(1);
    }
    if (timer_.timed_runs() - timed_runs > count / kStepsForTimedRun)
      plain_calls_left_ = kPlainCalls;
    return stop;
  }

 private:
  // Timing a new run costs about as much as this many instructions in the plain loop. Where states
  // do not recur, that loop is the faster, and takes the next few calls.
  static constexpr uint32_t kStepsForTimedRun = 16, kPlainCalls = 4;
  static constexpr uint32_t kStepsToSettle = 32;

  static constexpr uint32_t kBits = C::kSignatureBits;

  // The loop's own variables, which stay in registers.
  struct Place {
    Node* node;
    Action* action;
    uint64_t signatures;
    Time now;
    int64_t left;  // instructions until `end_`
  };

  Stop RunBlocks(uint64_t end);

  // False if it is kUnrepeatable.
  [[gnu::always_inline]] static bool Append(Place& at, uint64_t signature) {
    if (signature >> kBits) [[unlikely]]
      return false;
    at.signatures = at.signatures << kBits | signature;
    return true;
  }

  [[gnu::always_inline]] bool NoteAccess(Place& at, const Access& access, bool is_store) {
    at.action->address = access.address;
    watcher_.Move(is_store, access);
    if (Append(at, core_.SignAccess(access, is_store))) [[likely]]
      return true;
    effect_ = {};
    effect_.access = access;
    return false;
  }

  [[gnu::always_inline]] void NoteBranch(Place& at, bool is_taken) {
    if constexpr (SignsBranches<C>) {
      const auto [in, pc] = at.node->block->last();
      Append(at, core_.SignBranch(static_cast<const Decoded&>(*in), pc, is_taken));
    }
  }

  // Makes the loop leave when this block ends, if the memo has no room left.
  [[gnu::always_inline]] const Edge& LookUp(Place& at, const Path& path, const Effect* last) {
    const Edge& edge = timer_.EdgeOf(*at.node, at.now, path, last, more_);
    if (timer_.is_full()) [[unlikely]] {
      end_ -= static_cast<uint64_t>(at.left);
      at.left = 0;
    }
    return edge;
  }

  // For a block that may end in many ways.
  [[gnu::always_inline]] const Edge& Find(Place& at, const Path& path, const Effect* last) {
    Edge* const recent = at.node->recent;
    if (recent[0].Is(path, more_)) [[likely]]
      return recent[0];
    if (recent[1].Is(path, more_)) return recent[1];
    recent[1] = recent[0];
    return recent[0] = LookUp(at, path, last);
  }

  [[gnu::always_inline]] void Follow(Place& at, const Edge& edge) {
    watcher_.Count(edge.tally, at.now);
    at = {edge.to, edge.actions, 0, at.now + edge.cycles, at.left - edge.instructions};
  }

  // For a block that ends in a branch or falls through, so that `is_taken` gives the next pc.
  [[gnu::always_inline]] void Branch(Place& at, bool is_taken) {
    Edge& edge = at.node->recent[is_taken];
    if (edge.path.signatures != at.signatures) [[unlikely]] {
      const uint32_t next_pc = is_taken ? at.action->immediate : at.node->block->end_pc;
      edge = LookUp(at, {at.signatures, is_taken, next_pc}, nullptr);
    }
    Follow(at, edge);
  }

  [[gnu::always_inline]] void Jump(Place& at, uint32_t target) {
    const Block& block = *at.node->block;
    hart_.x[at.action->rd] = block.end_pc;
    NoteBranch(at, true);
    Follow(at, Find(at, {at.signatures, 0, target}, nullptr));
    watcher_.Jumped(*block.last().in, block.last().pc, target, at.now);
  }

  // Leaves at the start of a block, with the hart and the core as the plain loop would have them.
  [[gnu::noinline]] Stop Leave(const Node& node, Time now, int64_t left) {
    timer_.Restore(node, now);
    hart_.pc = node.block->pc;
    hart_.retired = end_ - static_cast<uint64_t>(left);
    return Stop::kNone;
  }

  // The same in the middle of one, before the action's instruction. After it, if its effect is
  // given.
  [[gnu::noinline]] Stop LeaveWithin(Place at, Stop stop, Effect* last = nullptr) {
    const Block::Member& member = at.node->block->members[at.action->index];
    const uint32_t count = at.action->index + (last != nullptr);
    hart_.pc = member.pc;
    if (last) {
      if (at.action->kind != kRare) last->next_pc = member.pc + member.in->length;
      last->signature = kUnrepeatable;
      hart_.pc = last->next_pc;
    } else if (at.action != at.node->block->actions && at.action[-1].index == count) {
      at.signatures >>= kBits;  // that of its fetch
    }
    Tally* const tally = timer_.Replay(*at.node, at.now, count, {at.signatures, 0, hart_.pc}, last);
    watcher_.Count(tally, at.now);
    watcher_.Reach(core_.now());
    hart_.retired = end_ - static_cast<uint64_t>(at.left) + count;
    if (!last || at.action->kind != kRare) return stop;
    return FinishRare(member, core_.now(), hart_.retired);
  }

  // For a load or store that stopped. A device may take it, once those before it have been timed.
  [[gnu::noinline]] Stop LeaveAtAccess(Place at, Stop stop) {
    const Block& block = *at.node->block;
    const bool has_fetched = at.action != block.actions && at.action[-1].index == at.action->index;
    const uint64_t fetch_signature = has_fetched ? at.signatures % (uint64_t{1} << kBits) : 0;
    LeaveWithin(at, stop);
    watcher_.MultiplyOut();
    const auto& in = static_cast<const Decoded&>(*block.members[at.action->index].in);
    return plain_.RunOnDevice(in, *block.code, fetch_signature, stop);
  }

  // What must wait until the instruction has been timed. `retired` includes it.
  [[gnu::always_inline]] Stop FinishRare(const Block::Member& member, Time now, uint64_t retired) {
    watcher_.Finished(*member.in, member.pc, effect_, hart_, now);
    if (!HasWorkAfterStep(member.in->op)) [[likely]]
      return Stop::kNone;
    if (member.in->op == Op::kUser) {  // no block has a fence.i
      watcher_.Held(*member.in, member.pc, custom_.Execute(*member.in, member.pc, now));
      return Stop::kNone;
    }
    hart_.cycle = now + hart_.held;
    hart_.retired = retired - 1;
    const Stop stop = ExecuteCsr(hart_, member.in->word);
    hart_.retired += stop == Stop::kNone;
    if (stop != Stop::kNone) hart_.pc = member.pc;
    return stop;
  }

  [[gnu::always_inline]] static bool IsPlain(const Access& access) {
    if (MayTrapMisaligned<C> && access.address % access.length) return false;
    return access.region->Holds(access.address, access.length);
  }

  // A load or store that is not in the region that it found last, or that may end the run.
  [[gnu::noinline]] Stop AccessAnywhere(const Block& block, Action& action) {
    const auto [in, pc] = block.members[action.index];
    const Stop stop = Execute(*in, pc, hart_, memory_, effect_);
    if (stop == Stop::kNone && effect_.access.region->bytes) action.region = effect_.access.region;
    return stop;
  }

  // True if the stack overflows.
  [[gnu::noinline]] bool MoveStack(const Block::Member& member) {
    Execute(*member.in, member.pc, hart_, memory_, effect_);
    return hart_.OverflowsStack();
  }

  Hart& hart_;
  Memory& memory_;
  CustomHardware& custom_;
  C& core_;
  Watcher& watcher_;
  PlainLoop<C, Watcher> plain_;
  BlockTimer<C, Watcher> timer_;
  const void* handlers_[256] = {};
  Effect effect_ = {};
  Words more_;  // empty, but from Sign until its edge is found
  uint64_t end_ = 0;
  uint32_t plain_calls_left_ = 0;
};

// Runs until about `end` instructions have retired, or it needs the plain loop. Each handler jumps
// straight to the next, which the host predicts far better than one switch.
template <Memoises C, typename Watcher>
[[gnu::noinline]] Stop BlockLoop<C, Watcher>::RunBlocks(uint64_t end) {
  if (!handlers_[kLeave]) {
#define KBENCH_HANDLER(op, ...) handlers_[static_cast<int>(Op::op)] = &&op;
    KBENCH_ARITHMETIC(KBENCH_HANDLER)
    KBENCH_BRANCHES(KBENCH_HANDLER)
    KBENCH_LOADS(KBENCH_HANDLER)
    KBENCH_STORES(KBENCH_HANDLER)
    KBENCH_HANDLER(kAuipc)
    KBENCH_HANDLER(kJal)
    KBENCH_HANDLER(kJalr)
    KBENCH_HANDLER(kFloat)
#undef KBENCH_HANDLER
    handlers_[kPush] = &&push;
    handlers_[kMoveStack] = &&move_stack;
    handlers_[kFetchLine] = &&fetch_line;
    handlers_[kRare] = &&rare;
    handlers_[kFallThrough] = &&fall_through;
    handlers_[kLeave] = &&leave;
  }
  Hart& hart = hart_;
  Node& first = timer_.Enter(handlers_);
  end_ = end;
  Place at = {&first, first.block->actions, 0, core_.now(),
              static_cast<int64_t>(end - hart.retired)};
  goto* at.action->handler;

#define KBENCH_NEXT_ACTION goto * (++at.action)->handler
#define KBENCH_NEXT_BLOCK        \
  if (at.left <= 0) [[unlikely]] \
    goto leave;                  \
  goto* at.action->handler

#define KBENCH_COMPUTE(op, ...)                                                              \
  op:                                                                                        \
  hart.x[at.action->rd] =                                                                    \
      Compute<Op::op>(hart.x[at.action->rs1], hart.x[at.action->rs2], at.action->immediate); \
  KBENCH_NEXT_ACTION;
  KBENCH_ARITHMETIC(KBENCH_COMPUTE)

#define KBENCH_BRANCH(op, ...)                                              \
  op:                                                                       \
  if (Compute<Op::op>(hart.x[at.action->rs1], hart.x[at.action->rs2], 0)) { \
    NoteBranch(at, true);                                                   \
    Branch(at, true);                                                       \
    KBENCH_NEXT_BLOCK;                                                      \
  }                                                                         \
  NoteBranch(at, false);                                                    \
  Branch(at, false);                                                        \
  KBENCH_NEXT_BLOCK;
  KBENCH_BRANCHES(KBENCH_BRANCH)

#define KBENCH_LOAD(op, T, file)                                                     \
  op:                                                                                \
  {                                                                                  \
    const Access access = {hart.x[at.action->rs1] + at.action->immediate, sizeof(T), \
                           at.action->region};                                       \
    if (!IsPlain(access)) [[unlikely]]                                               \
      goto access_anywhere;                                                          \
    T value;                                                                         \
    memcpy(&value, access.region->At(access.address), sizeof(T));                    \
    hart.file[at.action->rd] = static_cast<uint32_t>(value);                         \
    if (!NoteAccess(at, access, false)) [[unlikely]]                                 \
      goto unrepeatable;                                                             \
    KBENCH_NEXT_ACTION;                                                              \
  }
  KBENCH_LOADS(KBENCH_LOAD)

#define KBENCH_STORE(op, T, file)                                                           \
  op:                                                                                       \
  {                                                                                         \
    const Access access = {hart.x[at.action->rs1] + at.action->immediate, sizeof(T),        \
                           at.action->region};                                              \
    if (!IsPlain(access) || (sizeof(T) == 4 && access.address == hart.tohost)) [[unlikely]] \
      goto access_anywhere;                                                                 \
    memcpy(access.region->At(access.address), &hart.file[at.action->rs2], sizeof(T));       \
    if (!NoteAccess(at, access, true)) [[unlikely]]                                         \
      goto unrepeatable;                                                                    \
    KBENCH_NEXT_ACTION;                                                                     \
  }
  KBENCH_STORES(KBENCH_STORE)

access_anywhere:
  if (const Stop stop = AccessAnywhere(*at.node->block, *at.action); stop != Stop::kNone) {
    return LeaveAtAccess(at, stop);
  }
  if (!NoteAccess(at, Access{effect_.access}, IsStore(static_cast<Op>(at.action->kind))))
    goto unrepeatable;
  KBENCH_NEXT_ACTION;

push:
  hart.x[kStackPointer] += at.action->immediate;
  if (hart.OverflowsStack()) [[unlikely]]
    return LeaveWithin(at, Stop::kStackOverflow);
  KBENCH_NEXT_ACTION;

move_stack:
  if (MoveStack(at.node->block->members[at.action->index])) [[unlikely]]
    return LeaveWithin(at, Stop::kStackOverflow);
  KBENCH_NEXT_ACTION;

kAuipc:
  hart.x[at.action->rd] = at.action->immediate;
  KBENCH_NEXT_ACTION;

kFloat:
  if (const Stop stop = ExecuteFloat(hart, at.node->block->members[at.action->index].in->word);
      stop != Stop::kNone) {
    return LeaveWithin(at, stop);
  }
  KBENCH_NEXT_ACTION;

fetch_line:
  if constexpr (SignsFetches<C>) {
    const Block& block = *at.node->block;
    const auto [in, pc] = block.members[at.action->index];
    if (!Append(at, core_.SignFetch(static_cast<const Decoded&>(*in), *block.code, pc))) {
      return LeaveWithin(at, Stop::kNone);
    }
  }
  KBENCH_NEXT_ACTION;

kJal:
  Jump(at, at.action->immediate);
  KBENCH_NEXT_BLOCK;

kJalr:
  Jump(at, (hart.x[at.action->rs1] + at.action->immediate) & ~1u);
  KBENCH_NEXT_BLOCK;

fall_through:
  Branch(at, false);
  KBENCH_NEXT_BLOCK;

rare:
  {
    const Block::Member& member = at.node->block->last();
    const auto& in = static_cast<const Decoded&>(*member.in);
    effect_ = {};
    Stop stop = ExecuteOn(core_, in, member.pc, hart, memory_, effect_);
    if (stop != Stop::kNone) [[unlikely]]
      return LeaveWithin(at, stop);
    effect_.signature = core_.Sign(in, effect_, hart, more_);
    if (effect_.signature == kUnrepeatable) [[unlikely]] {
      more_.Truncate(0);
      goto unrepeatable;
    }
    const Path path = {at.signatures, effect_.signature, effect_.next_pc};
    Follow(at, Find(at, path, &effect_));
    more_.Truncate(0);
    stop = FinishRare(member, at.now, end_ - static_cast<uint64_t>(at.left));
    if (stop != Stop::kNone) [[unlikely]] {
      timer_.Restore(*at.node, at.now);
      return stop;
    }
    KBENCH_NEXT_BLOCK;
  }

unrepeatable:
  return LeaveWithin(at, Stop::kNone, &effect_);

leave:
  watcher_.Reach(at.now);
  return Leave(*at.node, at.now, at.left);
}

#undef KBENCH_LOADS
#undef KBENCH_STORES
#undef KBENCH_NEXT_ACTION
#undef KBENCH_NEXT_BLOCK
#undef KBENCH_COMPUTE
#undef KBENCH_BRANCH
#undef KBENCH_LOAD
#undef KBENCH_STORE

#endif  // KBENCH_SIM_ENGINE_BLOCK_LOOP_H_
