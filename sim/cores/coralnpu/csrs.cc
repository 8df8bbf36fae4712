#include "cores/coralnpu/csrs.h"

#include "isa/csr.h"

namespace coralnpu {
namespace {

struct Csr {
  uint32_t number, at_reset, writable;
};

constexpr uint32_t kVcsr = 0x00F, kMisa = 0x301, kCycle = 0xC00, kMconfigptr = 0xF15, kAll = ~0u;

// As in the measured revision. The debug ones only hold what is written: no trigger fires.
constexpr Csr kCsrs[] = {
    {kMisa, 0, 0},
    {0x7A0, 0, 0},                    // tselect
    {0x7A1, 0x60000000, 0x08001044},  // tdata1
    {0x7A2, 0, kAll},                 // tdata2
    {0x7A4, 0x01000040, 0},           // tinfo
    {0x7B0, 0, 0xF70FBFFF},           // dcsr
    {0x7B1, 0, kAll},                 // dpc
    {0x7B2, 0, kAll},                 // dscratch0
    {0x7B3, 0, kAll},                 // dscratch1
    {0x7C0, 0, kAll},                 // mcontext0 to mcontext7
    {0x7C1, 0, kAll},
    {0x7C2, 0, kAll},
    {0x7C3, 0, kAll},
    {0x7C4, 0, kAll},
    {0x7C5, 0, kAll},
    {0x7C6, 0, kAll},
    {0x7C7, 0, kAll},
    {0x7E0, 0, kAll},  // mpc
    {0x7E1, 0, kAll},  // msp
    {0xC23, 0, 0},
    {0xF11, 0x426, 0},       // mvendorid
    {0xFC0, 0, 0},           // kisa
    {0xFC4, 0x8AE60D32, 0},  // kscm0 to kscm4: the commit of the core's source
    {0xFC8, 0x6BF3C816, 0},
    {0xFCC, 0x2A39363B, 0},
    {0xFD0, 0xAB7775F5, 0},
    {0xFD4, 0x44141A10, 0},
};

const Csr* Find(uint32_t number) {
  for (const Csr& csr : kCsrs) {
    if (csr.number == number) return &csr;
  }
  return nullptr;
}

}  // namespace

OwnCsrs::OwnCsrs(const Isa& isa) {
  static_assert(sizeof(kCsrs) == kCount * sizeof(Csr));
  for (int i = 0; i < kCount; ++i) values_[i] = kCsrs[i].at_reset;
  values_[Find(kMisa) - kCsrs] = Misa(isa) | isa.zve32x << ('V' - 'A');  // though it is only Zve
}

Op OwnCsrs::OpOf(uint32_t word) {
  const uint32_t number = word >> 20;
  const bool is_user_counter = (number & ~0x82u) == kCycle;
  if (number == kVcsr || number == kMconfigptr || is_user_counter) return Op::kIllegal;
  return Find(number) ? Op::kCustom : Op::kCsr;
}

Stop OwnCsrs::Execute(Hart& hart, uint32_t word) {
  const Csr* csr = Find(word >> 20);
  return ExecuteCsrOn(values_[csr - kCsrs], csr->writable, hart, word);
}

}  // namespace coralnpu
