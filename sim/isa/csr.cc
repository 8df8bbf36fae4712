#include "isa/csr.h"

namespace {

// What a CSR instruction does to a register. Field, Pair and Counter each give its old value.
struct Exchange {
  uint32_t operation;  // 1 writes, 2 sets and 3 clears
  uint32_t operand;
  bool writes;

  uint32_t New(uint32_t old) const {
    return operation == 1 ? operand : operation == 2 ? old | operand : old & ~operand;
  }

  uint32_t Field(uint32_t& field, uint32_t mask = ~0u) const {
    const uint32_t old = field;
    if (writes) field = (old & ~mask) | (New(old) & mask);
    return old;
  }

  uint32_t Pair(uint32_t& high, uint32_t high_mask, uint32_t& low, int low_bits) const {
    uint32_t both = high << low_bits | low;
    const uint32_t old = Field(both);
    high = both >> low_bits & high_mask;
    low = both & ((1u << low_bits) - 1);
    return old;
  }

  // A written counter has that value at the next instruction.
  uint32_t Counter(uint64_t count, uint64_t& offset, int shift) const {
    const uint64_t value = count + offset;
    const uint32_t old = static_cast<uint32_t>(value >> shift);
    if (writes)
      offset = ((value & ~(uint64_t{~0u} << shift)) | uint64_t{New(old)} << shift) - count - 1;
    return old;
  }
};

Exchange ExchangeOf(const Hart& hart, uint32_t word) {
  const uint32_t rs1 = word >> 15 & 31, operation = word >> 12 & 3;
  return {operation, word >> 14 & 1 ? rs1 : hart.x[rs1], operation == 1 || rs1};
}

// FS and VS only hold what was written: they gate nothing, and no instruction dirties them.
uint32_t WithDirtySummary(uint32_t mstatus) {
  const bool is_dirty = (mstatus >> 13 & 3) == 3 || (mstatus >> 9 & 3) == 3;
  return mstatus | uint32_t{is_dirty} << 31;
}

bool Swap(Hart& h, uint32_t number, const Exchange& e, uint32_t& old) {
  if ((number <= 0x003 && !h.isa.f) || (number >= 0x008 && number <= 0x00F && !h.isa.zve32x) ||
      (number >> 4 == 0xC2 && !h.isa.zve32x) || (number >> 10 == 3 && e.writes)) {
    return false;
  }
  switch (number) {
    case 0x001: old = e.Field(h.fflags, 31); break;
    case 0x002: old = e.Field(h.frm, 7); break;
    case 0x003: old = e.Pair(h.frm, 7, h.fflags, 5); break;
    case 0x008: old = e.Field(h.vstart, h.isa.vlen - 1); break;
    case 0x009: old = e.Field(h.vxsat, 1); break;
    case 0x00A: old = e.Field(h.vxrm, 3); break;
    case 0x00F: old = e.Pair(h.vxrm, 3, h.vxsat, 1); break;
    case 0x300: old = WithDirtySummary(e.Field(h.mstatus, 0x6688)); break;
    case 0x301: old = Misa(h.isa); break;
    case 0x304: old = e.Field(h.mie, 0x888); break;
    case 0x305: old = e.Field(h.mtvec, ~2u); break;
    case 0x340: old = e.Field(h.mscratch); break;
    case 0x341: old = e.Field(h.mepc, h.isa.zca ? ~1u : ~3u); break;
    case 0x342: old = e.Field(h.mcause); break;
    case 0x343: old = e.Field(h.mtval); break;
    case 0xC00:  // cycle
    case 0xB00: old = e.Counter(h.cycle, h.cycle_offset, 0); break;
    case 0xC80:  // cycleh
    case 0xB80: old = e.Counter(h.cycle, h.cycle_offset, 32); break;
    case 0xC02:  // instret
    case 0xB02: old = e.Counter(h.retired, h.retired_offset, 0); break;
    case 0xC82:  // instreth
    case 0xB82: old = e.Counter(h.retired, h.retired_offset, 32); break;
    case 0xC20: old = h.vl; break;
    case 0xC21: old = h.vtype; break;
    case 0xC22: old = h.isa.vlen / 8; break;
    case 0x310:                  // mstatush
    case 0x344:                  // mip
    case 0xF11:                  // mvendorid
    case 0xF12:                  // marchid
    case 0xF13:                  // mimpid
    case 0xF14:                  // mhartid
    case 0xF15: old = 0; break;  // mconfigptr
    default: return false;
  }
  return true;
}

}  // namespace

uint32_t Misa(const Isa& isa) {
  const bool a = isa.zaamo && isa.zalrsc, c = isa.zca && isa.zcf == isa.f;
  return 1u << 30 | a | c << ('C' - 'A') | isa.f << ('F' - 'A') | 1 << ('I' - 'A') |
         isa.m << ('M' - 'A');
}

Stop ExecuteCsrOn(uint32_t& value, uint32_t writable, Hart& hart, uint32_t word) {
  const Exchange exchange = ExchangeOf(hart, word);
  if (word >> 30 == 3 && exchange.writes) return Stop::kIllegalInstruction;
  const uint32_t rd = word >> 7 & 31, old = exchange.Field(value, writable);
  if (rd) hart.x[rd] = old;
  return Stop::kNone;
}

Stop ExecuteCsr(Hart& hart, uint32_t word) {
  // Only kbench's images name a stack, and their start-up sets mtvec once.
  const bool sets_mtvec = word >> 20 == 0x305 && (word >> 12 & 7) == 1;
  if (sets_mtvec && hart.stack_limit && hart.mtvec && hart.mtvec == hart.x[word >> 15 & 31]) {
    return hart.Refuse(
        "the firmware started again, as after a call through a null pointer or a stray write "
        "over a return address");
  }
  const uint32_t rd = word >> 7 & 31;
  const Exchange exchange = ExchangeOf(hart, word);
  uint32_t old;
  if (!Swap(hart, word >> 20, exchange, old)) return Stop::kIllegalInstruction;
  if (word >> 20 == 0xB00 && hart.x[1] - hart.marked_start < hart.marked_size) {
    hart.marks[hart.mark_count++ % Hart::kMarks] = {hart.cycle, hart.retired, hart.vectors};
  }
  if (rd) hart.x[rd] = old;
  return Stop::kNone;
}
