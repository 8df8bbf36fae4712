#include "cores/coralnpu/vector_survey.h"

namespace coralnpu {
namespace {

using Part = VectorWork::Part;

// Where a byte of a permute's result comes from.
struct Source {
  uint32_t number;  // of a register, even if the byte is zero or the scalar
  bool is_read;
};

// `offset` is in bytes, from the start of vs2. Beyond VLMAX lie zeros.
Source SourceAt(const VectorOperands& in, uint64_t offset) {
  const uint32_t within_group = offset >> in.register_shift & 7;
  return {(in.word.vs2() + within_group) & 31, offset < in.group_bytes()};
}

Source SlideSource(const VectorOperands& in, uint32_t byte) {
  const VectorWord word = in.word;
  const bool inserts = word.funct3() == VectorWord::kMvx || word.funct3() == VectorWord::kFvf;
  const uint64_t distance = uint64_t{inserts ? 1 : in.scalar()} << in.width();
  if (word.funct6() & 1) {
    Source source = SourceAt(in, byte + distance);
    if (inserts && (byte >> in.width()) + 1 == in.hart.vl) source.is_read = false;
    return source;
  }
  // What a slide up leaves alone is read from vd (v_vslideup_by4_e8m4, v_vslide1up_e8m1).
  const Source source = SourceAt(in, byte - distance);
  if (source.is_read) return source;
  return {(word.vd() + (byte >> in.register_shift)) & 31, !inserts || byte >= distance};
}

Source GatherSource(const VectorOperands& in, uint32_t byte) {
  const uint32_t index_width = in.word.has_halfword_indices() ? 1 : in.width();
  const uint32_t index =
      in.word.has_vs1() ? in.Element(in.word.vs1(), byte >> in.width(), index_width) : in.scalar();
  return SourceAt(in, uint64_t{index} << in.width());
}

// A cycle for each register that the result draws on, tail and inactive elements included
// (v_vrgather_reverse_e8m4). The first element's is read in any case.
Part Permutation(const VectorOperands& in, uint32_t first_byte, uint32_t bytes, auto source_of) {
  uint32_t registers = 0;
  for (uint32_t byte = 0; byte < bytes; byte += 1u << in.width()) {
    const Source source = source_of(in, first_byte + byte);
    if (source.is_read || byte == 0) registers |= 1u << source.number;
  }
  return {static_cast<uint32_t>(__builtin_popcount(registers)), 0, 0, 1};
}

// With bytes for data, each micro-op of vrgatherei16 has indices for half a register.
Part Gather(const VectorOperands& in, uint32_t part) {
  const uint32_t bytes = in.register_bytes() >> (in.word.has_halfword_indices() && !in.width());
  return Permutation(in, part * bytes, bytes, GatherSource);
}

// A cycle to pick each chosen element, and one for the rest of a register, which is read from vd
// (v_vcompress_mask_half_e8m1). `next` is where the search of the mask has got to.
Part Compression(const VectorOperands& in, uint32_t& next) {
  const uint32_t element_shift = in.register_shift - in.width();
  Part part = {};
  for (uint32_t last_register = ~0u; part.picking_cycles < 1u << element_shift; ++next) {
    const bool is_rest = next >= in.hart.vl;
    if (!is_rest && !in.IsChosen(in.word.vs1(), next)) continue;
    ++part.picking_cycles;
    part.cycles += is_rest || next >> element_shift != last_register;
    if (is_rest) break;
    last_register = next >> element_shift;
  }
  return part;
}

// vcpop goes through all of VLMAX, with as many bits in a step as a register has halfwords.
uint32_t CountingCycles(const VectorOperands& in) {
  const int shift = in.lmul_shift() + 1 - static_cast<int>(in.width());
  return shift > 0 ? 1u << shift : 1;
}

uint32_t PartsOf(const VectorOperands& in, VectorClass vector_class) {
  using enum VectorKind;
  const auto [kind, traits] = vector_class;
  if (kind == kMoveWhole) return (in.word.vs1() & 7) + 1;
  if (kind == kMaskLogic || kind == kScalarMove) return 1;
  if (kind == kMaskUnary && in.word.vs1() < VectorWord::kIota) return 1;
  const bool doubles = traits & (VectorClass::kWideResult | VectorClass::kWideSource) ||
                       (in.word.has_halfword_indices() && !in.width());
  return 1u << in.GroupShift(in.width() + doubles);
}

}  // namespace

const VectorWork& VectorSurvey::Of(VectorWord word, const Hart& hart) {
  const VectorOperands in = {hart, word};
  if (word.is_memory()) return rows_.Of(in);
  work_.parts = work_.priced_parts = work_.data_shift = work_.index_shift = 0;
  if (word.is_configuration()) return work_;
  const VectorClass vector_class = word.Class();
  work_.parts = static_cast<uint8_t>(PartsOf(in, vector_class));
  auto price = [&](auto part_at) {
    for (uint32_t part = 0; part < work_.parts; ++part) work_.part[part] = part_at(part);
    work_.priced_parts = work_.parts;
  };
  const uint32_t bytes = in.register_bytes();
  uint32_t next = 0;
  switch (vector_class.kind) {
    case VectorKind::kSlide:
      price([&](uint32_t part) { return Permutation(in, part * bytes, bytes, SlideSource); });
      break;
    case VectorKind::kGather:
      work_.data_shift = word.has_halfword_indices() && in.width() == 0;
      work_.index_shift = word.has_halfword_indices() && in.width() == 2;
      price([&](uint32_t part) { return Gather(in, part); });
      break;
    case VectorKind::kCompress: price([&](uint32_t) { return Compression(in, next); }); break;
    case VectorKind::kDivide:
      price([&](uint32_t part) { return Part{DivideCycles(in, part), 0, 0, 0}; });
      break;
    case VectorKind::kFloatReduce:
      price([&](uint32_t part) { return Part{FloatReduceCycles(in, part), 0, 0, 0}; });
      break;
    case VectorKind::kScalarMove:
      if (word.funct3() == VectorWord::kMvv && word.vs1() == VectorWord::kPopulationCount)
        price([&](uint32_t) { return Part{CountingCycles(in), 0, 0, 0}; });
      break;
    default: break;
  }
  return work_;
}

// Every lane divides, active or not, and the slowest counts. One that gets the operands it had last
// answers at once (v_vdivu_16bit_repeated_e32m1), as does one with no quotient to work out.
uint32_t VectorSurvey::DivideCycles(const VectorOperands& in, uint32_t part) {
  const VectorWord word = in.word;
  const uint32_t width = in.width(), elements = in.register_bytes() >> width;
  const uint32_t all_ones = ~0u >> (32 - (8 << width));
  const uint32_t sign = word.funct6() & 1 ? all_ones / 2 + 1 : 0;
  uint32_t dividends = 0;
  for (uint32_t i = 0; i < elements; ++i) {
    const uint32_t a = in.Element(word.vs2() + part, i, width);
    const uint32_t b =
        word.has_vs1() ? in.Element(word.vs1() + part, i, width) : in.scalar() & all_ones;
    // The first half of the elements have lanes of their own width, and the rest use wider ones.
    const bool fills_lane = width == 2 || i < elements / 2;
    const bool overflows = sign && fills_lane && a == sign && b == all_ones;
    Division division = {};
    if (b != 0 && !overflows) {
      const bool is_a_negative = a & sign, is_b_negative = b & sign;
      division = {(is_a_negative ? -a : a) & all_ones, (is_b_negative ? -b : b) & all_ones,
                  is_a_negative, is_b_negative};
    }
    Division& last = divisions_[in.register_bytes() - elements + i];
    if (division != last) dividends |= division.dividend;
    last = division;
  }
  const uint32_t bits = dividends ? 32 - __builtin_clz(dividends) : 0;
  const uint32_t per_cycle = p_.vector_divide_bits_per_cycle;
  return p_.vector_divide_setup + (bits + per_cycle - 1) / per_cycle;
}

// One element at a time, ordered or not (v_vfredosum_e32m1). An inactive one takes a cycle.
uint32_t VectorSurvey::FloatReduceCycles(const VectorOperands& in, uint32_t part) const {
  const uint32_t elements = in.register_bytes() >> in.width();
  uint32_t cycles = 0;
  for (uint32_t i = part * elements; i < (part + 1) * elements; ++i)
    cycles += in.IsActive(i) ? p_.vector_float_reduce_element : 1;
  return cycles;
}

}  // namespace coralnpu
