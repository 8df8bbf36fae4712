// Coral NPU, as the engine sees it.
#include "cores/coralnpu/csrs.h"
#include "cores/coralnpu/errata.h"
#include "cores/coralnpu/pipeline.h"
#include "engine/simulate.h"

namespace coralnpu {
namespace {

template <bool kBlames>
class Model : public Pipeline<kBlames> {
 public:
  using Decoded = coralnpu::Decoded;
  static constexpr auto& kStallNames = coralnpu::kStallNames;

  explicit Model(const Job& job)
      : Pipeline<kBlames>(ParametersOf(job), job.memory, job.hart.isa.vlen), isa_(job.hart.isa) {}

  Decoded Decode(const Region& code, uint32_t pc) const {
    return DecodeAt(code, pc, isa_, this->parameters().fetch_row_bytes);
  }

  Stop Inspect(const Decoded& in, uint32_t pc, Hart& hart) {
    NoteErrata(in, pc, hart);
    return Stop::kNone;
  }

  Stop Execute(const Decoded& in, Hart& hart, Memory&, Effect&) {
    return csrs_.Execute(hart, in.word);
  }

 private:
  const Isa isa_;
  OwnCsrs csrs_{isa_};
};

const CoreRegistration kRegistration("coralnpu", Simulate<Model<false>, Model<true>>);

}  // namespace
}  // namespace coralnpu
