// Kelvin, as the engine sees it.
#include "cores/kelvin/executor.h"
#include "engine/simulate.h"

namespace kelvin {
namespace {

class Model : public Executor {
 public:
  using Decoded = kelvin::Decoded;
  static constexpr const char* kStallNames[] = {"other"};
  explicit Model(const Job& job) : isa_(job.hart.isa) {}
  Decoded Decode(const Region& code, uint32_t pc) const {
    return DecodeWord(code.WordAt(pc), isa_);
  }
  void Step(const Decoded&, OpClass, const Region&, uint32_t, const Effect&, const VectorEffect&) {
    ++count_;
  }
  Time now() const { return count_ - 1; }
  int stall() const { return 0; }

 private:
  const Isa isa_;
  Time count_ = 0;
};

const CoreRegistration kRegistration("kelvin", Simulate<Model>);

}  // namespace
}  // namespace kelvin
