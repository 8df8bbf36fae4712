#include "engine/bounds.h"

#include "engine/block.h"
#include "isa/execute.h"

namespace {

constexpr uint32_t kWfi = 0x10500073;
constexpr int kLongestIdleLoop = 12;  // in instructions

// Walks from `head`, to see whether it comes back there having changed nothing that the next turn
// would read. With no interrupts, every turn of such a loop is the same, for ever.
class IdleWalk {
 public:
  IdleWalk(uint32_t head, Hart& hart, Memory& memory) : head_(head), hart_(hart), memory_(memory) {}

  // Whichever way its branches go.
  bool MayIdle() { return MayReturn(head_, {}); }

  // With the registers and the memory as they are.
  Stop Verdict() {
    uint32_t kept[kDiscard + 1];
    memcpy(kept, hart_.x, sizeof(kept));
    const Stop stop = Rehearse();
    memcpy(hart_.x, kept, sizeof(kept));
    return stop;
  }

 private:
  struct Turn {
    int length;
    uint32_t inputs, results;  // a bit for each register
  };

  // False if the instruction at `pc` has no place in an idle loop.
  bool Extend(Turn& turn, uint32_t pc, Instruction& in) {
    const Region* code = memory_.Find(pc, 2);
    if (!code || ++turn.length > kLongestIdleLoop) return false;
    in = Decode(code->WordAt(pc), hart_.isa);
    if (in.op == Op::kFence) return true;
    if (IsRare(in) || IsStore(in.op) || in.op == Op::kJalr) return false;
    if (in.op == Op::kFloat || in.op == Op::kFlw) return false;
    if (in.op == Op::kJal && in.rd != kDiscard) return false;
    for (const Operand& source : in.sources) {
      if (source.exists()) turn.inputs |= 1u << source.number & ~turn.results;
    }
    if (in.result.exists() && in.result.number) turn.results |= 1u << in.result.number;
    return !(turn.inputs & turn.results);
  }

  bool MayReturn(uint32_t pc, Turn turn) {
    if (turn.length && pc == head_) return true;
    Instruction in;
    if (!Extend(turn, pc, in)) return false;
    const bool may_jump = in.op == Op::kJal || in.op_class == OpClass::kBranch;
    return (may_jump && MayReturn(pc + static_cast<uint32_t>(in.immediate), turn)) ||
           (in.op != Op::kJal && MayReturn(pc + in.length, turn));
  }

  Stop Rehearse() {
    Turn turn = {};
    uint32_t pc = head_;
    bool loads = false, branches = false;
    do {
      Instruction in;
      Effect effect = {};
      if (!Extend(turn, pc, in) || Execute(in, pc, hart_, memory_, effect) != Stop::kNone) {
        return Stop::kNone;
      }
      loads |= in.op_class == OpClass::kLoad;
      branches |= in.op_class == OpClass::kBranch;
      pc = effect.next_pc;
    } while (pc != head_);
    return loads && branches ? Stop::kPoll : Stop::kLoop;
  }

  const uint32_t head_;
  Hart& hart_;
  Memory& memory_;
};

bool IsWfi(uint32_t pc, Memory& memory) {
  const Region* code = memory.Find(pc, 4);
  return code && code->WordAt(pc) == kWfi;
}

}  // namespace

bool Bounds::Watches(uint32_t pc, Hart& hart, Memory& memory) const {
  if (pc == from || pc == until) return true;
  return stops_when_idle && (IsWfi(pc, memory) || IdleWalk(pc, hart, memory).MayIdle());
}

Stop Bounds::StopAt(uint32_t pc, Hart& hart, Memory& memory) const {
  if (pc == until && (has_begun || from == kNowhere)) return Stop::kUntil;
  if (!stops_when_idle) return Stop::kNone;
  return IsWfi(pc, memory) ? Stop::kWfi : IdleWalk(pc, hart, memory).Verdict();
}
