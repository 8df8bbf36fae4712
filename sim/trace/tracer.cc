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

Tracer::Site* Tracer::Touch(const Instruction& in, uint32_t pc) {
  Site*& page = pages_[pc >> kPageBits];
  if (!page) page = static_cast<Site*>(calloc((1 << kPageBits) / 2, sizeof(Site)));
  if (!page) abort();
  Site& site = page[SiteInPage(pc)];
  if (!site.is_known) {
    site = {0, 0, kNoFunction, KindOf(in), true};
    for (const Span& function : functions_) {
      if (pc - function.address < function.size) site.function = function.address;
    }
  }
  touched_.Push(pc);
  return &site;
}

void Tracer::SawRare(const Instruction& in, uint32_t pc, uint32_t next_pc, const Hart& hart) {
  const uint32_t opcode = in.word & 0x7F;
  if (in.op == Op::kVector) {
    if (opcode != kVectorLoad && opcode != kVectorStore) return;
    for (uint32_t i = 0; i < hart.vector_effect.access_count; ++i) {
      Move(opcode == kVectorStore, hart.vector_effect.accesses[i]);
    }
  } else if (in.op == Op::kCsr) {
    if (in.word >> 20 == kMcycle) Cut();
  } else if (in.op == Op::kJal || in.op == Op::kJalr) {
    if (in.rd != kDiscard) {
      stack_.Call(pc + in.length, last_);
    } else if (in.op == Op::kJalr && (in.rs1 == kRa || in.rs1 == kT0)) {
      stack_.JumpTo(next_pc, last_);
    }
  }
}

void Tracer::Cut() {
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

  uint64_t mix[kKinds] = {};
  for (const uint32_t pc : touched_) {
    Site& site = pages_[pc >> kPageBits][SiteInPage(pc)];
    mix[site.kind] += site.count;
    site.count = 0;
    number("pc", pc, site.cycles);
  }
  touched_.Truncate(0);
  stack_.Flush(file_, last_);
  for (int i = 0; i < kKinds; ++i) name("mix", kKindNames[i], mix[i]);
  name("spent", "busy", busy_);
  for (int i = 0; i < stall_count_; ++i) name("spent", stall_names_[i], stalls_[i]);
  for (uint32_t region = 0; region <= kMaxRegions; ++region) {
    number("read", region, bytes_[0][region]);
    number("written", region, bytes_[1][region]);
  }
  fprintf(file_, "cut %" PRIu32 " %" PRIu64 "\n", stack_.caller(), stack_.calls());
}
