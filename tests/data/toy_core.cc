// A core that takes a cycle for each instruction, and has one of its own: with the opcode custom-0,
// rd = rs1 * rs1, which takes `latency.square` cycles.
#include "engine/simulate.h"

namespace toy {

class Model {
 public:
  using Decoded = Instruction;
  static constexpr const char* kStallNames[] = {"square"};

  explicit Model(const Job& job) : isa_(job.hart.isa) {
    const Parameter square = {"latency.square", 1, 100, &square_cycles_};
    TakeParameters(job.parameters, &square, 1);
  }

  Decoded Decode(const Region& code, uint32_t pc) const {
    Decoded in = ::Decode(code.WordAt(pc), isa_);
    if ((in.word & 0x7F) == kCustom0) {
      in.op = Op::kCustom;
      in.op_class = OpClass::kMultiply;
    }
    return in;
  }

  Stop Execute(const Decoded& in, Hart& hart, Memory&, Effect&) const {
    hart.x[in.rd] = hart.x[in.rs1] * hart.x[in.rs1];
    return Stop::kNone;
  }

  void Step(const Decoded& in, OpClass, const Region&, uint32_t, const Effect&,
            const VectorEffect&) {
    cycles_ += in.op == Op::kCustom ? square_cycles_ : 1;
  }

  Time now() const { return cycles_ - 1; }
  int stall() const { return 0; }

 private:
  static constexpr uint32_t kCustom0 = 0x0B;

  const Isa isa_;
  uint32_t square_cycles_ = 0;
  Time cycles_ = 0;
};

// The same on the block loop, with the mistake that an audit is for.
class Forgetful : public Model {
 public:
  using Model::Model;

  static constexpr uint32_t kSignatureBits = 0;
  void VisitState(StateVisitor&) {}
  uint64_t SignAccess(const Access&, bool) const { return 0; }
  uint64_t Sign(const Decoded&, const Effect&, const Hart&, Words&) const { return 0; }
};

const CoreRegistration kRegistration("toy", Simulate<Model>);
const CoreRegistration kForgetful("forgetful", Simulate<Forgetful>);

}  // namespace toy
