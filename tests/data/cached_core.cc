// A single-issue core with an instruction cache and a data cache, for the block loop. A load that
// misses also fetches the next line if the bus is idle, which only Step can know. Its own
// instruction, with the opcode custom-0, counts the ones in rs1 and takes a cycle for each.
#include "engine/simulate.h"

namespace cached {

class Tags {
 public:
  static constexpr uint32_t kLineBytes = 32;

  bool Holds(uint32_t address) const { return tags_[Set(address)] == address / kLineBytes + 1; }

  // Gives whether it missed.
  bool Use(uint32_t address) {
    const bool misses = !Holds(address);
    tags_[Set(address)] = address / kLineBytes + 1;
    return misses;
  }

 private:
  static constexpr uint32_t kSets = 16;
  static uint32_t Set(uint32_t address) { return address / kLineBytes % kSets; }

  uint32_t tags_[kSets] = {};
};

class Model {
 public:
  using Decoded = Instruction;
  static constexpr const char* kStallNames[] = {"dependency", "fetch"};
  static constexpr uint32_t kSignatureBits = 1;

  explicit Model(const Job& job) : isa_(job.hart.isa) {
    const Parameter miss = {"latency.miss", 1, 100, &miss_cycles_};
    TakeParameters(job.parameters, &miss, 1);
  }

  Decoded Decode(const Region& code, uint32_t pc) const {
    Decoded in = ::Decode(code.WordAt(pc), isa_);
    if ((in.word & 0x7F) == kCustom0) in.op = Op::kCustom;
    return in;
  }

  Stop Execute(const Decoded& in, Hart& hart, Memory&, Effect&) {
    hart.x[in.rd] = ones_ = __builtin_popcount(hart.x[in.rs1]);
    return Stop::kNone;
  }

  uint32_t fetch_line_bytes() const { return Tags::kLineBytes; }

  // A fetch from the bus that misses is left to Step, only so that the tests take that path too.
  uint64_t SignFetch(const Decoded& in, const Region& code, uint32_t pc) {
    const uint32_t last_byte = pc + in.length - 1;
    return code.is_on_bus && !code_.Holds(last_byte) ? kUnrepeatable : code_.Use(last_byte);
  }

  uint64_t SignAccess(const Access& access, bool is_store) {
    return is_store || data_.Holds(access.address) ? data_.Use(access.address) : kUnrepeatable;
  }

  uint64_t Sign(const Decoded& in, const Effect&, const Hart&, Words& more) const {
    if (in.op == Op::kCustom) more.Push(ones_);
    return in.op == Op::kCsr && in.rd % 2 ? kUnrepeatable : 0;
  }

  void VisitState(StateVisitor& state) {
    state.Exact(next_);
    state.Floored(bus_free_, next_);
    for (Time& ready : ready_) state.Floored(ready, next_);
    state.Excuse(stall_);
  }

  void Step(const Decoded& in, OpClass, const Region&, uint32_t pc, const Effect& effect,
            const VectorEffect&) {
    if (effect.fetch_signature == kUnrepeatable) code_.Use(pc + in.length - 1);
    const Time fetched = effect.fetch_signature ? UseBus(next_) : next_;
    const Time time = Later(fetched, Later(ready_[in.rs1], ready_[in.rs2]));
    stall_ = time == fetched;
    next_ = time + 1;
    ready_[in.rd] = in.op == Op::kCustom ? next_ + ones_ : next_;
    if (!effect.access.region || !effect.signature) return;
    const bool was_idle = bus_free_ <= time;
    ready_[in.rd] = UseBus(next_);
    if (effect.signature != kUnrepeatable) return;
    data_.Use(effect.access.address);
    if (was_idle && data_.Use(effect.access.address + Tags::kLineBytes)) UseBus(next_);
  }

  Time now() const { return next_ - 1; }
  int stall() const { return stall_; }

 private:
  static constexpr uint32_t kCustom0 = 0x0B;

  Time UseBus(Time from) { return bus_free_ = Later(bus_free_, from) + miss_cycles_; }

  const Isa isa_;
  uint32_t miss_cycles_ = 0, ones_ = 0;
  Tags code_, data_;
  Time next_ = 0, bus_free_ = 0, ready_[kDiscard + 1] = {};
  int stall_ = 0;
};

const CoreRegistration kRegistration("cached", Simulate<Model>);

}  // namespace cached
