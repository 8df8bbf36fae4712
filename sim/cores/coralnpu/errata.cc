#include "cores/coralnpu/errata.h"

namespace coralnpu {
namespace {

constexpr uint32_t kVl = 0xC20, kLargestReadableVl = 127;

bool IsConfiguration(uint32_t word) { return (word & 0x707F) == 0x7057; }
bool IsMoveToScalar(uint32_t word) { return (word & 0xFE0FF07F) == 0x42002057; }
bool IsWholeRegisterMove(uint32_t word) { return (word & 0xFE00707F) == 0x9E003057; }
bool IsWholeRegisterAccess(uint32_t word) { return (word & 0x1FF0005F) == 0x02800007; }

bool IsNarrowAndNegative(const Hart& hart, uint32_t vector) {
  const uint32_t bytes = 1 << (hart.vtype >> 3 & 7);
  return bytes < 4 && hart.v[vector * hart.isa.vlen / 8 + bytes - 1] & 0x80;
}

// Beside each rule is its program in rtl/coralnpu/, without the prefix v_differs_.
const char* ErratumOf(const Instruction& in, const Hart& hart) {
  const bool keeps_result = in.rd != kDiscard;
  if (in.op == Op::kCsr) {  // csrr_vl_e8m8
    const bool reads_vl = in.word >> 20 == kVl && keeps_result;
    return reads_vl && hart.vl > kLargestReadableVl ? "vl-reads-zero" : nullptr;
  }
  if (IsConfiguration(in.word)) return nullptr;
  const bool is_vill = hart.vtype >> 31;
  if (IsWholeRegisterAccess(in.word))
    return is_vill ? "whole-register-vill" : nullptr;  // vl1r_vill
  if (is_vill || IsWholeRegisterMove(in.word)) return nullptr;
  if (IsMoveToScalar(in.word)) {  // vmv_x_s_e8m1
    return keeps_result && IsNarrowAndNegative(hart, in.rs2) ? "unextended-sign" : nullptr;
  }
  return hart.vl == 0 ? "vl-zero" : nullptr;  // vadd_e8m1_vl0
}

}  // namespace

void NoteAnyErratum(const Instruction& in, uint32_t pc, Hart& hart) {
  if (const char* name = ErratumOf(in, hart)) hart.NoteErratum(name, pc);
}

}  // namespace coralnpu
