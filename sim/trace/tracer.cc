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

void Tracer::AddShare(List<Share>& shares, uint32_t& first, Share share) {
  for (uint32_t at = first; at; at = shares[at - 1].next) {
    if (shares[at - 1].node != share.node) continue;
    shares[at - 1].count += share.count;
    return;
  }
  share.next = first;
  shares.Push(share);
  first = shares.size();
}

void Tracer::Add(const Tally::Step& step, uint64_t count, uint32_t node) {
  Site& site = SiteAt(step.pc);
  if (!site.is_touched) touched_.Push(step.pc);
  site.is_touched = true;
  site.cycles += count * step.cycles;
  site.executions += count;
  mix_[KindOf(*step.in)] += count;
  if (!step.cycles) return;
  busy_ += count;
  stalls_[step.stall] += count * (step.cycles - 1);
  if (is_brief_) return;
  AddShare(places_, site.first_place, {node, 0, step.pc, count * step.cycles});
  if (step.cycles > 1) AddStall(site, step.stall, count * (step.cycles - 1));
}

void Tracer::AddStall(Site& site, int stall, Time cycles) {
  if (!site.stalls) site.stalls = static_cast<Time*>(calloc(stall_count_, sizeof(Time)));
  if (!site.stalls) abort();
  site.stalls[stall] += cycles;
}

void Tracer::Held(const Instruction& in, uint32_t pc, Time cycles) {
  if (!is_awake_ || !cycles) return;
  const int stall = stall_count_ - (in.op == Op::kUser ? 2 : 1);
  Site& site = SiteAt(pc);  // which the instruction's own step touches
  held_ += cycles;
  site.cycles += cycles;
  stalls_[stall] += cycles;
  if (is_brief_) return;
  AddShare(places_, site.first_place, {stack_.node(), 0, pc, cycles});
  AddStall(site, stall, cycles);
}

void Tracer::WriteInstruction(uint32_t pc, Site& site) {
  fprintf(file_, "ran %" PRIu32 " %" PRIu64 "\n", pc, site.executions);
  for (int i = 0; site.stalls && i < stall_count_; ++i) {
    if (!site.stalls[i]) continue;
    fprintf(file_, "stall:%s %" PRIu32 " %" PRIu64 "\n", stall_names_[i], pc, site.stalls[i]);
    site.stalls[i] = 0;
  }
  site.executions = site.first_place = 0;
}

void Tracer::WritePlaces() {
  if (!places_.size()) return;
  qsort(&places_[0], places_.size(), sizeof(Share), [](const void* a, const void* b) {
    const Share &x = *static_cast<const Share*>(a), &y = *static_cast<const Share*>(b);
    return x.node != y.node ? (x.node < y.node ? -1 : 1) : (x.pc > y.pc) - (x.pc < y.pc);
  });
  for (uint32_t i = 0; i < places_.size(); ++i) {
    const Share& place = places_[i];
    if (!i || place.node != places_[i - 1].node) stack_.WriteCalls(file_, place.node);
    fprintf(file_, "at %" PRIu32 " %" PRIu64 "\n", place.pc, place.count);
  }
  places_.Truncate(0);
}

void Tracer::Saw(const Instruction& in, uint32_t pc, const Effect& effect, const Hart& hart,
                 Time now, int stall) {
  if (!is_awake_) {
    is_awake_ = true;
    stack_.Start(last_ = is_whole_ ? ~Time{0} : now);  // the cycle before cycle 0
    memset(bytes_, 0, sizeof(bytes_));                 // Move does not ask whether it is awake
  }
  const uint32_t function = SiteAt(pc).function;
  if (!stack_.IsIn(function)) stack_.Enter(function, last_ + held_);
  Add({&in, pc, stall, now - last_}, 1, stack_.node());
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
  if (!stack_.IsIn(tally.function)) stack_.Enter(tally.function, before + held_);
  if (tally.node != stack_.node() && tally.count > 1 && !is_brief_) {
    AddShare(runs_, tally.first_share, {tally.node, 0, 0, tally.count - 1});
    tally.count = 1;
  }
  tally.node = stack_.node();
}

void Tracer::MultiplyOut() {
  for (Tally* tally : counted_) {
    AddShare(runs_, tally->first_share, {tally->node, 0, 0, tally->count});
    for (uint32_t at = tally->first_share; at; at = runs_[at - 1].next) {
      const Share& runs = runs_[at - 1];
      for (uint32_t i = 0; i < tally->size; ++i) Add(tally->steps[i], runs.count, runs.node);
    }
    tally->count = tally->first_share = 0;
  }
  runs_.Truncate(0);
  counted_.Truncate(0);
}

void Tracer::Jumped(const Instruction& in, uint32_t pc, uint32_t target, Time now) {
  if (!is_awake_) return;
  if (in.rd != kDiscard) {
    stack_.Call(pc + in.length, now + held_);
  } else if (in.op == Op::kJalr && (in.rs1 == kRa || in.rs1 == kT0)) {
    stack_.JumpTo(target, now + held_);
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
    if (!is_brief_) WriteInstruction(pc, site);
  }
  touched_.Truncate(0);
  WritePlaces();
  stack_.Flush(file_, now + held_, !is_brief_);
  for (int i = 0; i < kKinds; ++i) name("mix", kKindNames[i], mix_[i]);
  name("spent", "busy", busy_);
  for (int i = 0; i < stall_count_; ++i) name("spent", stall_names_[i], stalls_[i]);
  for (Event& event : events_) {
    uint64_t count = *event.counter - event.written;
    event.written = *event.counter;
    name("event", event.name, count);
  }
  for (uint32_t i = 0; i < units_.size(); ++i) {
    CustomUnit& unit = units_[i];
    if (!unit.calls) continue;
    fprintf(file_, "custom %" PRIu32 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", i, unit.calls,
            unit.call_cycles, unit.work_cycles);
    unit.calls = unit.call_cycles = unit.work_cycles = 0;
  }
  for (uint32_t region = 0; region <= kMaxRegions; ++region) {
    number("read", region, bytes_[0][region]);
    number("written", region, bytes_[1][region]);
  }
  fprintf(file_, "cut %" PRIu32 " %" PRIu64 "\n", stack_.caller(), stack_.calls());
}
