// Coral NPU, as the engine sees it. In this folder, a comment may name in parentheses the program
// of rtl/coralnpu/ that shows its rule on the RTL, such as (ext_code_alu).
#include "cores/coralnpu/csrs.h"
#include "cores/coralnpu/errata.h"
#include "cores/coralnpu/pipeline.h"
#include "cores/coralnpu/vector_survey.h"
#include "engine/simulate.h"

namespace coralnpu {
namespace {

template <bool kBlames>
class Model : public Pipeline<kBlames> {
 public:
  using Decoded = coralnpu::Decoded;
  static constexpr auto& kStallNames = coralnpu::kStallNames;

  explicit Model(const Job& job)
      : Pipeline<kBlames>(ParametersOf(job)),
        isa_(job.hart.isa),
        vector_survey_(this->parameters(), job.memory) {}

  Decoded Decode(const Region& code, uint32_t pc) const {
    return DecodeAt(code, pc, isa_, this->parameters().fetch_row_bytes);
  }

  Stop Inspect(const Decoded& in, uint32_t pc, Hart& hart) {
    NoteErrata(in, pc, hart);
    if (in.op == Op::kVector) vector_work_ = &vector_survey_.Of({in.word}, hart);
    return Stop::kNone;
  }

  Stop Execute(const Decoded& in, Hart& hart, Memory&, Effect&) {
    return csrs_.Execute(hart, in.word);
  }

  [[gnu::always_inline]] void Step(const Decoded& in, OpClass op_class, const Region& code,
                                   uint32_t pc, const Effect& effect, const VectorEffect&) {
    Pipeline<kBlames>::Step(in, op_class, code, pc, effect, *vector_work_);
  }

  // An access's region, and whether it takes two rows.
  static constexpr uint32_t kSignatureBits = 6;
  static_assert(kMaxRegions < 1 << (kSignatureBits - 1));

  uint64_t SignAccess(const ::Access& access, bool /*is_store*/) const {
    const uint32_t last = access.address + access.length - 1;
    const bool crosses = (access.address ^ last) >= this->parameters().fetch_row_bytes;
    return (2 * access.region->index + crosses) % (1 << kSignatureBits);
  }

  uint64_t Sign(const Decoded& in, const Effect& effect, const Hart&, Words& more) const {
    if (in.op == Op::kVector) return vector_work_->Sign(more);
    if (effect.access.region) return SignAccess(effect.access, false);
    return __builtin_clz(effect.dividend | 1);
  }

 private:
  static constexpr VectorWork kNoWork = {};

  const Isa isa_;
  VectorSurvey vector_survey_;
  const VectorWork* vector_work_ = &kNoWork;
  OwnCsrs csrs_{isa_};
};

const CoreRegistration kRegistration("coralnpu", Simulate<Model<false>, Model<true>>);

}  // namespace
}  // namespace coralnpu
