// A single-issue core that a target file describes, as the engine sees it.
#include "cores/in-order/pipeline.h"
#include "engine/simulate.h"

namespace in_order {
namespace {

class Model {
 public:
  using Decoded = in_order::Decoded;
  static constexpr auto& kStallNames = in_order::kStallNames;
  static constexpr uint32_t kSignatureBits = Lookups::kSignatureBits;

  explicit Model(const Job& job)
      : parameters_(job),
        speeds_(job.memory),
        decoder_(parameters_, job.hart.isa),
        lookups_(parameters_, speeds_),
        pipeline_(parameters_, decoder_, speeds_) {}

  Decoded Decode(const Region& code, uint32_t pc) const { return decoder_.Whole(code, pc); }

  // Its only instructions of its own are a serial shifter's shifts by a register.
  Stop Execute(const Decoded& in, Hart& hart, Memory&, Effect&) {
    const uint32_t value = hart.x[in.rs1];
    distance_ = hart.x[in.rs2] % 32;
    const bool is_right = in.word >> 14 & 1, is_signed = in.word >> 30 & 1;
    hart.x[in.rd] = !is_right   ? Compute<Op::kSll>(value, distance_, 0)
                    : is_signed ? Compute<Op::kSra>(value, distance_, 0)
                                : Compute<Op::kSrl>(value, distance_, 0);
    return Stop::kNone;
  }

  void Step(const Decoded& in, OpClass, const Region& code, uint32_t pc, const Effect& effect,
            const VectorEffect&) {
    pipeline_.Step(in, code, pc, effect);
  }
  Time now() const { return pipeline_.now(); }
  int stall() const { return pipeline_.stall(); }
  void VisitState(StateVisitor& state) { pipeline_.VisitState(state); }

  bool traps_misaligned() const { return !parameters_.allows_misaligned; }
  uint32_t fetch_line_bytes() const { return parameters_.code.line_bytes; }

  [[gnu::always_inline]] uint64_t SignFetch(const Decoded& in, const Region& code, uint32_t pc) {
    return lookups_.Fetch(in, code, pc);
  }

  [[gnu::always_inline]] uint64_t SignBranch(const Decoded& in, uint32_t pc, bool is_taken) {
    return lookups_.Branch(in, pc, is_taken);
  }

  [[gnu::always_inline]] uint64_t SignAccess(const Access& access, bool is_store) {
    return (is_store ? lookups_.Store(access) : lookups_.Load(access)).signature();
  }

  uint64_t Sign(const Decoded& in, const Effect& effect, const Hart& hart, Words&) {
    switch (in.op) {
      case Op::kCustom: return distance_;
      case Op::kLoadReserved: return SignAccess(effect.access, false);
      case Op::kStoreConditional:
        if (!hart.x[in.rd]) return SignAccess(effect.access, true);
        lookups_.NoteStore();
        return Pipeline::kDoesNotStore;
      case Op::kAmo: {
        const uint64_t load = SignAccess(effect.access, false);
        return load | SignAccess(effect.access, true) << kSignatureBits;
      }
      case Op::kFenceI: lookups_.ForgetCode(); return 0;
      default: return 0;
    }
  }

  static constexpr bool kCountsWhileSigning = true;
  void CountEvents(auto count) {
    count("data_accesses", lookups_.data_accesses);
    count("data_misses", lookups_.data_misses);
    count("data_write_backs", lookups_.write_backs);
    count("instruction_fills", lookups_.code_lines);
    count("instruction_misses", lookups_.code_misses);
  }

 private:
  const Parameters parameters_;
  const Speeds speeds_;
  const Decoder decoder_;
  Lookups lookups_;
  Pipeline pipeline_;
  uint32_t distance_ = 0;
};

const CoreRegistration kRegistration("in-order", Simulate<Model>);

}  // namespace
}  // namespace in_order
