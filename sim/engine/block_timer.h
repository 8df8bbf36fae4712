// Fills the memo: it builds blocks, and times with the core's Step each run that is new.
#ifndef KBENCH_SIM_ENGINE_BLOCK_TIMER_H_
#define KBENCH_SIM_ENGINE_BLOCK_TIMER_H_

#include "engine/core.h"
#include "engine/decode_cache.h"
#include "engine/memo.h"
#include "trace/tally.h"

template <Memoises C, typename Watcher>
class BlockTimer {
 public:
  using Decoded = typename C::Decoded;

  BlockTimer(Job& job, C& core, DecodeCache<Decoded>& cache, Watcher& watcher)
      : job_(job), core_(core), cache_(cache), watcher_(watcher) {}

  bool is_full() { return memo_.arena().bytes() > job_.memo_bytes; }
  uint64_t timed_runs() const { return timed_runs_; }

  // The node for the core as it is, and the hart's pc. No earlier node or edge may be used again.
  // `handlers` are for each kind of action.
  Node& Enter(const void* const* handlers) {
    handlers_ = handlers;
    if (is_full() || generation_ != cache_.generation() || was_awake_ != watcher_.is_awake()) {
      memo_.Clear();
      generation_ = cache_.generation();
      was_awake_ = watcher_.is_awake();
    }
    return NodeAt(job_.hart.pc);
  }

  // Puts the core in the node's state.
  void Restore(const Node& node, Time now) {
    if (node.state == loaded_ && now == core_.now()) return;
    StateVisitor visitor(now, node.state->key(), node.state->size);
    core_.VisitState(visitor);
    loaded_ = node.state;
  }

  // For a block that has just been executed to its end. `last` is its last instruction's effect,
  // if that is rare.
  [[gnu::noinline]] const Edge& EdgeOf(const Node& from, Time now, const Path& path,
                                       const Effect* last, Words& more) {
    Edge& edge = memo_.EdgeOf(from, path, more);
    if (edge.to) return edge;
    const uint64_t side_effects = SideEffects();
    edge.tally = job_.is_audited ? ReplayAudited(from, now, path, last)
                                 : Replay(from, now, from.block->size, path, last);
    edge.to = &NodeAt(path.next_pc);
    edge.actions = edge.to->block->actions;
    edge.cycles = core_.now() - now;
    edge.instructions = from.block->size;
    if (SideEffects() == side_effects) return edge;
    passing_ = edge;
    passing_.path.signatures = kUnrepeatable;  // which no run matches
    edge.to = nullptr;
    return passing_;
  }

  // Times the first `count` instructions of the node's block, which have just been executed.
  // `path.signatures` has only theirs. If `last` is given, it is the effect of the last of them.
  [[gnu::noinline]] Tally* Replay(const Node& from, Time now, uint32_t count, const Path& path,
                                  const Effect* last) {
    const Block& block = *from.block;
    Restore(from, now);
    loaded_ = nullptr;
    ++timed_runs_;
    Effect effects[Block::kMaxInstructions];
    Recall(block, count, path, last, effects);
    Tally* const tally = watcher_.NewTally(memo_.arena(), block.pc, count);
    for (uint32_t i = 0; i < count; ++i) {
      const auto [in, pc] = block.members[i];
      const Time before = core_.now();
      core_.Step(static_cast<const Decoded&>(*in), in->op_class, *block.code, pc, effects[i],
                 job_.hart.vector_effect);
      if (tally) tally->steps[i] = {in, pc, static_cast<int>(core_.stall()), core_.now() - before};
    }
    return tally;
  }

 private:
  static constexpr uint32_t kBits = C::kSignatureBits;
  static_assert(kBits <= 31, "a block must have room for a fetch and an access");

  uint64_t SideEffects() const {
    if constexpr (Settles<C>) return core_.side_effects();
    return 0;
  }

  [[gnu::noinline]] Tally* ReplayAudited(const Node& from, Time now, const Path& path,
                                         const Effect* last) {
    Restore(from, now);
    Audit audit(&core_, sizeof(core_));
    Tally* const tally = Replay(from, now, from.block->size, path, last);
    StateVisitor visitor(core_.now(), saved_, &audit);
    core_.VisitState(visitor);
    audit.Check();
    return tally;
  }

  // Gives each instruction the effect that the plain loop would have.
  void Recall(const Block& block, uint32_t count, const Path& path, const Effect* last,
              Effect* effects) const {
    for (uint32_t i = 0; i < count; ++i) {
      effects[i] = {};
      effects[i].next_pc = i + 1 < count ? block.members[i + 1].pc : path.next_pc;
    }
    if (count) effects[count - 1].is_taken = path.ending;
    if (last) effects[count - 1] = *last;
    const Action* action = block.actions;
    while (action->index < count) ++action;
    for (uint64_t signatures = path.signatures; action-- != block.actions;) {
      if (!action->is_signed) continue;
      Effect& effect = effects[action->index];
      const uint64_t signature = signatures & ((uint64_t{1} << kBits) - 1);
      if (action->kind == kFetchLine) {
        effect.fetch_signature = signature;
      } else if (last && action->index + 1u == count) {
        continue;
      } else if (!action->access_bytes) {
        effect.signature = signature;
      } else {
        const Region* region = job_.memory.Find(action->address, action->access_bytes);
        if (!region) region = &job_.memory.uart.registers;
        effect.access = {action->address, action->access_bytes, region};
        effect.signature = signature;
      }
      signatures >>= kBits;
    }
  }

  Node& NodeAt(uint32_t pc) {
    saved_.Truncate(0);
    StateVisitor visitor(core_.now(), saved_);
    core_.VisitState(visitor);
    loaded_ = &memo_.StateOf(saved_);
    Block& block = memo_.BlockAt(pc);
    if (!block.actions) Build(block, pc);
    return memo_.NodeOf(*loaded_, block);
  }

  [[gnu::noinline]] void Build(Block& block, uint32_t pc) {
    Block::Member members[Block::kMaxInstructions];
    Action actions[2 * Block::kMaxInstructions + 1];
    uint32_t action_count = 0, bits = 0;
    auto add = [&](uint8_t kind, bool is_signed) -> Action& {
      Action& action = actions[action_count++] = {};
      action.handler = handlers_[kind];
      action.index = static_cast<uint8_t>(block.size);
      action.kind = kind;
      action.is_signed = is_signed;
      return action;
    };
    block.pc = pc;
    for (bool has_ended = false; !has_ended && block.size < Block::kMaxInstructions;) {
      const Decoded* in = cache_.At(pc, core_);
      if (!in || in->op == Op::kFenceI || in->is_watched || watcher_.WakesAt(pc)) break;
      if (!block.size) block.code = &cache_.region();
      if (block.code != &cache_.region() || !watcher_.IsOneFunction(block.pc, pc)) break;
      const bool fetches = Fetches(block, *in, pc),
                 is_signed = AccessBytes(in->op) || (SignsBranches<C> && IsBranchOrJump(*in));
      if ((bits += (fetches + is_signed) * kBits) > 63) break;

      if (fetches) add(kFetchLine, true);
      Action& action = add(ActionKind(*in), is_signed);
      const bool is_relative =
          in->op == Op::kAuipc || in->op == Op::kJal || in->op_class == OpClass::kBranch;
      action.rd = in->rd;
      action.rs1 = in->rs1;
      action.rs2 = in->rs2;
      action.immediate = static_cast<uint32_t>(in->immediate) + (is_relative ? pc : 0);
      action.region = &kNoRegion;
      action.access_bytes = AccessBytes(in->op);
      has_ended = IsRare(*in) || IsBranchOrJump(*in);
      members[block.size++] = {in, pc};
      pc += in->length;
    }
    add(block.size ? kFallThrough : kLeave, false);
    block.end_pc = pc;
    block.members = Keep(members, block.size);
    block.actions = Keep(actions, action_count);
  }

  // Whether the instruction may reach a line that the one before it did not.
  bool Fetches(const Block& block, const Instruction& in, uint32_t pc) const {
    if constexpr (SignsFetches<C>) {
      const uint32_t line_bytes = core_.fetch_line_bytes();
      return !block.size || (pc - 1) / line_bytes != (pc + in.length - 1) / line_bytes;
    }
    return false;
  }

  template <typename T>
  T* Keep(const T* items, uint32_t count) {
    if (!count) return nullptr;
    return static_cast<T*>(memcpy(memo_.arena().Make<T>(count), items, count * sizeof(T)));
  }

  static constexpr Region kNoRegion = {};

  Job& job_;
  C& core_;
  DecodeCache<Decoded>& cache_;
  Watcher& watcher_;
  Memo memo_;
  const void* const* handlers_ = nullptr;
  const State* loaded_ = nullptr;  // the core is in it, at the core's now()
  Words saved_;
  Edge passing_ = {};  // the last that could not be remembered
  uint64_t generation_ = 0, timed_runs_ = 0;
  bool was_awake_ = false;
};

#endif  // KBENCH_SIM_ENGINE_BLOCK_TIMER_H_
