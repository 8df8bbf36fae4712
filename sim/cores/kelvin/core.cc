// Kelvin, as the engine sees it. It runs on the plain loop: what its caches hold depends on when
// each look-up is made, which the block loop's hooks cannot know.
#include "cores/kelvin/executor.h"
#include "cores/kelvin/pipeline.h"
#include "engine/simulate.h"

namespace kelvin {
namespace {

template <bool kBlames>
class Model : public Pipeline<kBlames> {
 public:
  using Decoded = kelvin::Decoded;
  static constexpr auto& kStallNames = kelvin::kStallNames;

  explicit Model(const Job& job) : Pipeline<kBlames>(job), isa_(job.hart.isa) {}

  Decoded Decode(const Region& code, uint32_t pc) const {
    return DecodeWord(code.WordAt(pc), isa_);
  }

  Stop Execute(const Decoded& in, Hart& hart, Memory& memory, Effect& effect) {
    operand_ = hart.x[in.kind == Kind::kFlush ? in.rs1 : in.rs2];
    return executor_.Execute(in, hart, memory, effect);
  }

  [[gnu::always_inline]] void Step(const Decoded& in, OpClass, const Region& code, uint32_t pc,
                                   const Effect& effect, const VectorEffect& vector_effect) {
    this->Dispatch(in, code, pc, effect, operand_, vector_effect);
  }

  [[gnu::always_inline]] Stop Check(Hart& hart, bool has_halted) {
    if (has_halted) this->Drain();
    if (uint32_t& pc = this->simd().stale_read_pc; pc != SimdPipeline::kNowhere) [[unlikely]] {
      hart.NoteErratum("stale-shuffle", pc);
      pc = SimdPipeline::kNowhere;
    }
    if (!this->has_hung()) [[likely]]
      return Stop::kNone;
    const SimdWork* stuck = this->simd().in_engine();
    if (!stuck) return hart.Refuse("Kelvin's SIMD pipeline deadlocks");
    hart.pc = stuck->pc;
    return hart.Refuse(
        "Kelvin deadlocks, since this aconv or acset waits for a later load of one of its sources, "
        "which waits behind the store of its result; after that store, reload a data register "
        "before any weight register, or load a word and use it");
  }

  void CountEvents(auto count) {
    count("data_accesses", this->data().accesses);
    count("data_misses", this->data().misses);
    count("instruction_fills", this->fetch().fills);
    count("instruction_misses", this->fetch().misses);
    count("convolution_steps", this->simd().convolution_steps);
    count("depthwise_steps", this->simd().depthwise_steps);
  }

 private:
  const Isa isa_;
  uint32_t operand_ = 0;
  Executor executor_;
};

const CoreRegistration kRegistration("kelvin", Simulate<Model<false>, Model<true>>);

}  // namespace
}  // namespace kelvin
