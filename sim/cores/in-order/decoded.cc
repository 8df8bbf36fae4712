#include "cores/in-order/decoded.h"

namespace in_order {
namespace {

uint8_t IntegerRegister(Operand operand) {
  return operand.file == RegisterFile::kInteger ? operand.number : 0;
}

bool ShiftsByRegister(Op op) { return op == Op::kSll || op == Op::kSrl || op == Op::kSra; }
bool ShiftsByConstant(Op op) { return op == Op::kSlli || op == Op::kSrli || op == Op::kSrai; }

}  // namespace

Decoded Decoder::Alone(const Region& code, uint32_t pc) const {
  const Parameters& p = parameters_;
  Decoded in = {};
  static_cast<Instruction&>(in) = ::Decode(code.WordAt(pc), isa_);
  in.reads[0] = IntegerRegister(in.sources[0]);
  in.reads[1] = IntegerRegister(in.sources[1]);
  in.writes = IntegerRegister(in.result);
  in.is_shift = ShiftsByRegister(in.op) || ShiftsByConstant(in.op);
  in.use_penalty = in.is_shift ? p.shift_use : p.alu_use;
  in.keeps_word = (pc + in.length) % 4 && code.WordAt(pc + in.length) % 4 != 3;
  in.memory_cycles = 1;
  in.has_side_effect = IsBranchOrJump(in);
  in.is_guessed_taken =
      p.prediction != kNoPrediction &&
      (in.op == Op::kJal || (in.op_class == OpClass::kBranch && in.immediate < 0));
  switch (in.op_class) {
    case OpClass::kLoad:
    case OpClass::kStore:
      in.use_penalty = p.load_use;
      in.use_stall = Stall::kLoad;
      in.has_side_effect = true;
      break;
    case OpClass::kMultiply:
      in.use_penalty = p.multiply_use;
      in.memory_cycles = p.multiply_cycles;
      in.busy_stall = Stall::kMultiplier;
      break;
    case OpClass::kDivide:
      in.use_penalty = p.divide_use;
      in.memory_cycles = p.divide_cycles;
      in.busy_stall = Stall::kDivider;
      break;
    case OpClass::kCsr:
      in.use_penalty = p.alu_use ? p.alu_use : 1;
      in.has_side_effect = true;
      break;
    default: break;
  }
  if (in.op == Op::kUser) in.use_penalty = p.custom_use;
  // Its time depends on a register, which only the core's own instructions can tell the engine.
  if (ShiftsByRegister(in.op) && p.shift_bits < 31) in.op = Op::kCustom;
  return in;
}

Decoded Decoder::Whole(const Region& code, uint32_t pc) const {
  Decoded in = Alone(code, pc);
  if (IsBranchOrJump(in) && code.is_on_bus && parameters_.code.bytes) {
    FindStrays(code, pc, false, in);
    FindStrays(code, pc, true, in);
  }
  return in;
}

// Follows the two stages at the front of the pipeline, as if nothing stalled.
void Decoder::FindStrays(const Region& code, uint32_t pc, bool is_guessed_taken,
                         Decoded& in) const {
  uint32_t decoding = 0;  // as in.strays
  uint32_t fetching = pc + in.length, target = pc + in.immediate;
  bool jumps = is_guessed_taken, has_jumped = false;
  for (uint32_t stage = 0; stage < kStages && code.Holds(fetching, 4); ++stage) {
    const Decoded fetched = Alone(code, fetching);
    const bool is_half = has_jumped && Straddles(fetched, fetching);
    const uint32_t end = (is_half ? fetching + 2 : fetching + fetched.length) - 1 - pc;
    in.strays[is_guessed_taken][stage] = parameters_.misses_in_fetch ? end : decoding;
    has_jumped = jumps;
    decoding = jumps || is_half ? 0 : end;
    if (jumps) {
      stage += fetched.keeps_word;
      fetching = target;
      jumps = false;
    } else if (!is_half) {
      jumps = fetched.is_guessed_taken;
      target = fetching + fetched.immediate;
      fetching += fetched.length;
    }
  }
}

}  // namespace in_order
