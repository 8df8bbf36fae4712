#include "cores/kelvin/simd_word.h"

#include <string.h>

namespace kelvin {
namespace {

using enum SimdOp;

struct Row {
  SimdOp op;
  uint32_t func1, func2;
  const char *variants, *sizes, *forms;
};

constexpr Row kRows[] = {
#define KELVIN_SIMD(enumerator, mnemonic, ...) {enumerator, __VA_ARGS__},
#include "cores/kelvin/instructions.def"
#undef KELVIN_SIMD
};

// Whether `word`, followed by `ending`, is among the words of `list`.
bool Lists(const char* list, const char* word, const char* ending = "") {
  const size_t stem = strlen(word), whole = stem + strlen(ending);
  while (*list) {
    const size_t length = strcspn(list, " ");
    if (length == whole && !strncmp(list, word, stem) &&
        !strncmp(list + stem, ending, whole - stem)) {
      return true;
    }
    list += length + (list[length] == ' ');
  }
  return false;
}

bool HasVariant(const Row& row, uint32_t variant) {
  constexpr const char* kSpellings[] = {"1", "u l 2", "r s 3", "ur rn 4", "p", "lp", "sp", "tp"};
  if (variant == 0) return row.op != kVstq;
  if (variant > 7) return false;
  for (const char* list = row.variants; *list;) {
    char spelling[4] = {};
    const size_t length = strcspn(list, " ");
    memcpy(spelling, list, length);
    if (Lists(kSpellings[variant], spelling)) return true;
    list += length + (list[length] == ' ');
  }
  return false;
}

bool HasForm(const Row& row, uint32_t word, uint32_t variant) {
  auto has = [&](const char* form) {
    return Lists(row.forms, form) || Lists(row.forms, form, word & 32 ? ".m" : "!");
  };
  const uint32_t first = word >> 14 & 63, second = word >> 20 & 63;
  switch (word & 3) {
    case 0: return has("vv");
    case 1: return has("vxv");
    case 2: return (second < 32 && has("vx")) || (!second && has("v"));
    default:
      if (second >= 32 || first % 2) return false;
      if (has("dup")) return !first;
      if (has("get")) return !first && !second;
      return variant ? has("xx") : !second && has("x");
  }
}

const char* WhyMisplaced(const SimdWord& s) {
  if (s.count > 1 && (s.vd | s.vs1 | (s.has_scalar ? 0 : s.vs2)) % 4) {
    return "a stripmined instruction names a register that is no multiple of 4, which hangs Kelvin";
  }
  const bool has_accumulator = s.vd == kAccumulatorRegister;
  switch (s.op) {
    case kAconv:
      if (has_accumulator && s.vs1 % 16 == 0 && s.vs2 % 8 == 0 && s.vs1 != s.vs2) return nullptr;
      return "aconv needs v48, data at a multiple of 16, and weights at another multiple of 8";
    case kVcget: return has_accumulator ? nullptr : "vcget needs v48";
    case kAcset:
      return has_accumulator && s.vs1 % 8 == 0 ? nullptr
                                               : "acset needs v48, and a source at a multiple of 8";
    case kActr:
      return has_accumulator && s.vs1 % 16 == 0
                 ? nullptr
                 : "actr needs v48, and a source at a multiple of 16";
    case kAdwinit: return (s.vd | s.vs1) % 4 ? "adwinit needs multiples of 4" : nullptr;
    case kVdwconv: return s.vd % 4 ? "vdwconv needs a destination at a multiple of 4" : nullptr;
    default:
      if (s.vd + s.results() * s.count <= kRegisters &&
          s.vs1 + s.first_sources() * s.count <= kRegisters) {
        return nullptr;
      }
      return "a SIMD instruction's registers run past v63";
  }
}

}  // namespace

uint32_t SimdWord::results() const {
  const bool widens = op == kVaddw || op == kVsubw || op == kVmulw || op == kVacc;
  return widens || op == kVmvp || op == kVevnodd || op == kVzip ? 2 : 1;
}

uint32_t SimdWord::first_sources() const {
  if (op == kVsraqs || op == kVsraqsu) return 4;
  return op == kVsrans || op == kVsransu || op == kVacc ? 2 : 1;
}

const char* DecodeSimd(uint32_t word, SimdWord& simd) {
  const uint32_t form = word & 3, func1 = word >> 2 & 7, size = word >> 12 & 3;
  const bool is_engine = form == 1;
  const uint32_t func2 = is_engine ? word >> 25 & 1 : word >> 26;
  for (const Row& row : kRows) {
    const uint32_t variant = func2 - row.func2;
    if (row.func1 != func1 || !HasVariant(row, variant) || !HasForm(row, word, variant)) continue;
    if (size == 3 || (is_engine && size != 2)) break;
    if (row.sizes[0] != '-' && !strchr(row.sizes, "bhw"[size])) break;
    simd = {row.op,
            static_cast<uint8_t>(variant),
            static_cast<uint8_t>(1 << size),
            static_cast<uint8_t>(word & 32 ? 4 : 1),
            static_cast<uint8_t>(word >> 6 & 63),
            static_cast<uint8_t>(form == 3 ? 0 : word >> 14 & 63),
            static_cast<uint8_t>(is_engine ? word >> 26 : word >> 20 & 63),
            form >= 2};
    return WhyMisplaced(simd);
  }
  if (form == 2 && func1 == 6 && word & 32) {
    if (func2 >= 24 && func2 <= 26) return "Kelvin gets vevn, vodd and vevnodd wrong as .vx.m";
    if (func2 < 16 && func2 & 4) return "Kelvin gets the horizontal slides wrong as .vx.m";
  }
  return "an undefined SIMD instruction, on which Kelvin may fault, hang or do nothing";
}

}  // namespace kelvin
