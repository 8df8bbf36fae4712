#include "trace/tracer.h"

#include <inttypes.h>

namespace {

constexpr uint32_t kMcycle = 0xB00;
constexpr uint8_t kRa = 1, kT0 = 5;  // the link registers; a tail call goes through another
constexpr uint32_t kVectorLoad = 0x07, kVectorStore = 0x27;

}  // namespace

Tracer::Kind Tracer::KindOf(const Instruction& in) {
  switch (in.op_class) {
    case OpClass::kAlu: return kAlu;
    case OpClass::kMultiply: return kMultiply;
    case OpClass::kDivide: return kDivide;
    case OpClass::kLoad:
    case OpClass::kFloatLoad: return kLoad;
    case OpClass::kStore:
    case OpClass::kFloatStore: return kStore;
    case OpClass::kBranch: return kBranch;
    case OpClass::kJump:
    case OpClass::kJumpRegister: return kJump;
    case OpClass::kFloat:
    case OpClass::kFloatConvert:
    case OpClass::kFloatDivide: return kFloat;
    case OpClass::kVector: return kVector;
    default: return kSystem;
  }
}

Tracer::Site& Tracer::SiteAt(uint32_t pc) {
  Site*& page = pages_[pc >> kPageBits];
  if (!page) page = static_cast<Site*>(calloc((1 << kPageBits) / 2, sizeof(Site)));
  if (!page) abort();
  Site& site = page[pc % (1 << kPageBits) / 2];
  if (!site.is_known) {
    site = {0, kNoFunction, true, false};
    for (const Span& function : functions_) {
      if (pc - function.address < function.size) site.function = function.address;
    }
  }
  return site;
}

void Tracer::Add(const Tally::Step& step, uint64_t count) {
  Site& site = SiteAt(step.pc);
  if (!site.is_touched) touched_.Push(step.pc);
  site.is_touched = true;
  site.cycles += count * step.cycles;
  mix_[KindOf(*step.in)] += count;
  if (!step.cycles) return;
  busy_ += count;
  stalls_[step.stall] += count * (step.cycles - 1);
}

void Tracer::Saw(const Instruction& in, uint32_t pc, const Effect& effect, const Hart& hart,
                 Time now, int stall) {
  if (!is_awake_) {
    is_awake_ = true;
    stack_.Start(last_ = is_whole_ ? ~Time{0} : now);  // the cycle before cycle 0
    memset(bytes_, 0, sizeof(bytes_));                 // Move does not ask whether it is awake
  }
  const uint32_t function = SiteAt(pc).function;
  if (!stack_.IsIn(function)) stack_.Enter(function, last_);
  Add({&in, pc, stall, now - last_}, 1);
  last_ = now;
  Finished(in, pc, effect, hart, now);
}

Tally* Tracer::NewTally(Arena& arena, uint32_t pc, uint32_t size) {
  if (!is_awake_ || !size) return nullptr;
  Tally* tally = arena.Make<Tally>();
  *tally = {0, SiteAt(pc).function, size, arena.Make<Tally::Step>(size)};
  return tally;
}

void Tracer::Notice(Tally& tally, Time before) {
  if (tally.count == 1) counted_.Push(&tally);
  if (!stack_.IsIn(tally.function)) stack_.Enter(tally.function, before);
}

void Tracer::MultiplyOut() {
  for (Tally* tally : counted_) {
    for (uint32_t i = 0; i < tally->size; ++i) Add(tally->steps[i], tally->count);
    tally->count = 0;
  }
  counted_.Truncate(0);
}

void Tracer::Jumped(const Instruction& in, uint32_t pc, uint32_t target, Time now) {
  if (!is_awake_) return;
  if (in.rd != kDiscard) {
    stack_.Call(pc + in.length, now);
  } else if (in.op == Op::kJalr && (in.rs1 == kRa || in.rs1 == kT0)) {
    stack_.JumpTo(target, now);
  }
}

void Tracer::Finished(const Instruction& in, uint32_t pc, const Effect& effect, const Hart& hart,
                      Time now) {
  if (!is_awake_) return;
  const uint32_t opcode = in.word & 0x7F;
  if (in.op == Op::kVector) {
    if (opcode != kVectorLoad && opcode != kVectorStore) return;
    for (uint32_t i = 0; i < hart.vector_effect.access_count; ++i) {
      Move(opcode == kVectorStore, hart.vector_effect.accesses[i]);
    }
  } else if (in.op_class == OpClass::kVector) {  // a core's own
    for (uint32_t i = 0; i < hart.vector_effect.access_count; ++i) {
      const Access& access = hart.vector_effect.accesses[i];
      if (access.length) Move(hart.vector_effect.is_store, access);
    }
  } else if (in.op == Op::kCsr) {
    if (in.word >> 20 == kMcycle && !is_whole_) Cut(now);
  } else if (in.op == Op::kJal || in.op == Op::kJalr) {
    Jumped(in, pc, effect.next_pc, now);
  } else if (effect.access.region) {
    Move(KindOf(in) == kStore, effect.access);
    if (in.op == Op::kAmo) Move(false, effect.access);
  }
}

void Tracer::Cut(Time now) {
  // In the order of Kind.
  const char* const kKindNames[kKinds] = {"alu",    "multiply", "divide", "load",   "store",
                                          "branch", "float",    "jump",   "vector", "system"};
  auto name = [this](const char* key, const char* label, uint64_t& tally) {
    if (tally) fprintf(file_, "%s %s %" PRIu64 "\n", key, label, tally);
    tally = 0;
  };
  auto number = [this](const char* key, uint32_t label, uint64_t& tally) {
    if (tally) fprintf(file_, "%s %" PRIu32 " %" PRIu64 "\n", key, label, tally);
    tally = 0;
  };

  MultiplyOut();
  for (const uint32_t pc : touched_) {
    Site& site = SiteAt(pc);
    site.is_touched = false;
    if (!is_brief_) number("pc", pc, site.cycles);
  }
  touched_.Truncate(0);
  stack_.Flush(file_, now, !is_brief_);
  for (int i = 0; i < kKinds; ++i) name("mix", kKindNames[i], mix_[i]);
  name("spent", "busy", busy_);
  for (int i = 0; i < stall_count_; ++i) name("spent", stall_names_[i], stalls_[i]);
  for (Event& event : events_) {
    uint64_t count = *event.counter - event.written;
    event.written = *event.counter;
    name("event", event.name, count);
  }
  for (uint32_t region = 0; region <= kMaxRegions; ++region) {
    number("read", region, bytes_[0][region]);
    number("written", region, bytes_[1][region]);
  }
  fprintf(file_, "cut %" PRIu32 " %" PRIu64 "\n", stack_.caller(), stack_.calls());
}
