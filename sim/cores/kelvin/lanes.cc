#include "cores/kelvin/lanes.h"

#include <string.h>

namespace kelvin {
namespace {

using enum SimdOp;
using Wide = int64_t;

template <typename T>
Wide Lane(const uint8_t* bytes, uint32_t index) {
  T value;
  memcpy(&value, bytes + index * sizeof(T), sizeof(T));
  return value;
}

// For the instructions whose operands differ in width, which are not worth a template each.
Wide Lane(const uint8_t* bytes, uint32_t index, uint32_t width, bool is_unsigned) {
  if (width == 1) return is_unsigned ? Lane<uint8_t>(bytes, index) : Lane<int8_t>(bytes, index);
  if (width == 2) return is_unsigned ? Lane<uint16_t>(bytes, index) : Lane<int16_t>(bytes, index);
  return is_unsigned ? Lane<uint32_t>(bytes, index) : Lane<int32_t>(bytes, index);
}

void SetLane(uint8_t* bytes, uint32_t index, uint32_t width, Wide value) {
  if (width == 1) {
    memcpy(bytes + index, &value, 1);
  } else if (width == 2) {
    memcpy(bytes + 2 * index, &value, 2);
  } else {
    memcpy(bytes + 4 * index, &value, 4);
  }
}

Wide Least(Wide a, Wide b) { return a < b ? a : b; }
Wide Most(Wide a, Wide b) { return a > b ? a : b; }

Wide Saturate(Wide value, uint32_t bits, bool is_unsigned) {
  const Wide limit = Wide{1} << (bits - !is_unsigned);
  return Most(is_unsigned ? 0 : -limit, Least(value, limit - 1));
}

Wide ShiftRight(Wide value, Wide bits, bool rounds) {
  return (value + (rounds && bits ? Wide{1} << (bits - 1) : 0)) >> bits;
}

// Modulo 2^64, which only two unsigned words can pass.
uint64_t Product(Wide a, Wide b) { return static_cast<uint64_t>(a) * static_cast<uint64_t>(b); }

Wide Reverse(Wide a, Wide pattern, uint32_t bits) {
  Wide result = 0;
  for (uint32_t i = 0; i < bits; ++i) result |= (a >> (i ^ pattern) & 1) << i;
  return result;
}

Wide LeadingZeros(Wide a, uint32_t bits) {
  return a ? __builtin_clzll(static_cast<uint64_t>(a)) - (64 - Wide{bits}) : bits;
}

struct Operands {
  const uint8_t *a, *b, *d;
  uint8_t* result;
};

// For an instruction whose operands and result have lanes of one width.
template <typename T>
void MapLanes(const SimdWord& s, const Operands& o) {
  constexpr uint32_t kBits = 8 * sizeof(T);
  constexpr bool kIsUnsigned = static_cast<T>(-1) > 0;
  const bool rounds = s.variant & 2;
  const uint32_t lanes = s.count * kRegisterBytes / sizeof(T);
  auto saturate = [](Wide value) { return Saturate(value, kBits, kIsUnsigned); };
  auto shift = [&](Wide a, Wide b) {
    const Wide amount = b << (64 - kBits) >> (64 - kBits);
    if (amount >= 0) return ShiftRight(a, Least(amount, kBits + 2), rounds);
    return -amount >= kBits ? saturate(((a > 0) - (a < 0)) * (Wide{1} << kBits))
                            : saturate(a << -amount);
  };
#define KELVIN_LANES(op, expression)                                                             \
  case op:                                                                                       \
    for (uint32_t i = 0; i < lanes; ++i) {                                                       \
      [[maybe_unused]] const Wide a = Lane<T>(o.a, i), b = Lane<T>(o.b, i), d = Lane<T>(o.d, i); \
      SetLane(o.result, i, sizeof(T), static_cast<Wide>(expression));                            \
    }                                                                                            \
    break;
  // clang-format off
  switch (s.op) {
    KELVIN_LANES(kVadd, a + b)
    KELVIN_LANES(kVsub, a - b)
    KELVIN_LANES(kVrsub, b - a)
    KELVIN_LANES(kVeq, a == b)
    KELVIN_LANES(kVne, a != b)
    KELVIN_LANES(kVlt, a < b)
    KELVIN_LANES(kVle, a <= b)
    KELVIN_LANES(kVgt, a > b)
    KELVIN_LANES(kVge, a >= b)
    KELVIN_LANES(kVabsd, Most(a, b) - Least(a, b))
    KELVIN_LANES(kVmax, Most(a, b))
    KELVIN_LANES(kVmin, Least(a, b))
    KELVIN_LANES(kVadd3, d + a + b)
    KELVIN_LANES(kVand, a & b)
    KELVIN_LANES(kVor, a | b)
    KELVIN_LANES(kVxor, a ^ b)
    KELVIN_LANES(kVnot, ~a)
    KELVIN_LANES(kVrev, Reverse(a, b & (kBits - 1), kBits))
    KELVIN_LANES(kVror, (a | a << kBits) >> (b & (kBits - 1)))
    KELVIN_LANES(kVclb, LeadingZeros(a < 0 ? ~a : a, kBits))
    KELVIN_LANES(kVclz, LeadingZeros(a, kBits))
    KELVIN_LANES(kVcpop, __builtin_popcount(static_cast<uint32_t>(a)))
    KELVIN_LANES(kVmv, a)
    KELVIN_LANES(kVdup, b)
    KELVIN_LANES(kVsll, a << (b & (kBits - 1)))
    KELVIN_LANES(kVsra, a >> (b & (kBits - 1)))
    KELVIN_LANES(kVsrl, a >> (b & (kBits - 1)))
    KELVIN_LANES(kVsha, shift(a, b))
    KELVIN_LANES(kVshl, shift(a, b))
    KELVIN_LANES(kVmul, Product(a, b))
    KELVIN_LANES(kVmuls, kIsUnsigned && Product(a, b) >> kBits ? -1 : saturate(a * b))
    KELVIN_LANES(kVmulh, (Product(a, b) + (uint64_t{rounds} << (kBits - 1))) >> kBits)
    KELVIN_LANES(kVdmulh,
                 saturate(ShiftRight(a * b, kBits - 1, rounds) - (s.variant == 3 && a * b < 0)))
    KELVIN_LANES(kVmacc, d + a * b)
    KELVIN_LANES(kVmadd, d * b + a)
    KELVIN_LANES(kVadds, saturate(a + b))
    KELVIN_LANES(kVsubs, saturate(a - b))
    KELVIN_LANES(kVhadd, (a + b + rounds) >> 1)
    KELVIN_LANES(kVhsub, (a - b + rounds) >> 1)
    KELVIN_LANES(kVsel, a & 1 ? d : b)
    default: break;
  }
    // clang-format on
#undef KELVIN_LANES
}

bool IsUnsigned(const SimdWord& s) {
  switch (s.op) {
    case kVror:
    case kVclz:
    case kVcpop:
    case kVsrl:
    case kVshl:
    case kVsransu:
    case kVsraqsu: return true;
    case kVdmulh: return false;
    default: return s.variant & 1;
  }
}

void Widen(const SimdWord& s, const Operands& o) {
  const uint32_t width = s.lane_bytes, lanes = s.count * kRegisterBytes / width;
  const bool is_unsigned = IsUnsigned(s);
  auto half = [&](const uint8_t* bytes, uint32_t i) {
    return Lane(bytes, i, width / 2, is_unsigned);
  };
  if (s.op == kVpadd || s.op == kVpsub) {
    for (uint32_t i = 0; i < lanes; ++i) {
      const Wide even = half(o.a, 2 * i), odd = half(o.a, 2 * i + 1);
      SetLane(o.result, i, width, s.op == kVpadd ? even + odd : even - odd);
    }
    return;
  }
  for (uint32_t i = 0; i < 2 * lanes; ++i) {
    const uint32_t to = i % 2 * lanes + i / 2;
    const Wide a = s.op == kVacc ? Lane(o.a, to, width, false) : half(o.a, i), b = half(o.b, i);
    SetLane(o.result, to, width, s.op == kVmulw ? a * b : s.op == kVsubw ? a - b : a + b);
  }
}

void Narrow(const SimdWord& s, const Operands& o) {
  const uint32_t width = s.lane_bytes, ratio = s.first_sources(), bytes = s.count * kRegisterBytes;
  const bool is_unsigned = IsUnsigned(s);
  for (uint32_t i = 0; i < bytes / width; ++i) {
    const uint8_t* source = o.a + bytes * (ratio == 4 ? kQuad[i % 4] : i % 2);
    const Wide value = Lane(source, ratio == 4 ? i / 4 : i / 2, width * ratio, is_unsigned);
    const Wide bits = o.b[i * width] & (8 * width * ratio - 1);
    SetLane(o.result, i, width,
            Saturate(ShiftRight(value, bits, s.variant & 2), 8 * width, is_unsigned));
  }
}

void Slide(const SimdWord& s, const Operands& o) {
  const bool is_vertical = s.op == kVslidevn || s.op == kVslidevp;
  const uint32_t bytes = s.count * kRegisterBytes, run = is_vertical ? kRegisterBytes : bytes;
  const uint32_t distance = (s.variant + 1u) * s.lane_bytes;
  const uint32_t from = s.op == kVslidevn || s.op == kVslidehn ? distance : run - distance;
  for (uint32_t at = 0; at < bytes; at += run) {
    memcpy(o.result + at, o.a + at + from, run - from);
    memcpy(o.result + at + run - from, o.b + at, from);
  }
}

void Interleave(const SimdWord& s, const Operands& o) {
  const uint32_t width = s.lane_bytes, lanes = s.count * kRegisterBytes / width;
  for (uint32_t i = 0; i < 2 * lanes; ++i) {
    const bool is_second = i >= lanes;
    const uint32_t from = i - is_second * lanes;
    const uint32_t to =
        s.op == kVzip ? 2 * from + is_second : (i + (s.op == kVodd)) % 2 * lanes + i / 2;
    SetLane(o.result, to, width, Lane(is_second ? o.b : o.a, from, width, true));
  }
}

template <typename Signed, typename Unsigned>
void MapEither(const SimdWord& s, const Operands& o) {
  IsUnsigned(s) ? MapLanes<Unsigned>(s, o) : MapLanes<Signed>(s, o);
}

}  // namespace

void ExecuteLanes(const SimdWord& s, uint32_t scalar, Register* v) {
  const uint32_t bytes = s.count * kRegisterBytes;
  uint32_t repeated[kRegisterBytes];  // four registers
  uint8_t result[8 * kRegisterBytes];
  auto at = [v](uint32_t number) { return reinterpret_cast<uint8_t*>(v + number); };
  Operands o = {at(s.vs1), at(s.vs2), at(s.vd), result};
  if (s.has_scalar) {
    const bool is_half = s.op == kVaddw || s.op == kVsubw || s.op == kVmulw;
    const uint32_t width = s.lane_bytes >> is_half;
    if (width == 1) scalar = (scalar & 0xFF) * 0x01010101;
    if (width == 2) scalar = (scalar & 0xFFFF) * 0x00010001;
    for (uint32_t& word : repeated) word = scalar;
    o.b = reinterpret_cast<const uint8_t*>(repeated);
  }
  // clang-format off
  switch (s.op) {
    case kVaddw: case kVsubw: case kVmulw: case kVacc: case kVpadd: case kVpsub: Widen(s, o); break;
    case kVsrans: case kVsransu: case kVsraqs: case kVsraqsu: Narrow(s, o); break;
    case kVslidevn: case kVslidehn: case kVslidevp: case kVslidehp: Slide(s, o); break;
    case kVevn: case kVodd: case kVevnodd: case kVzip: Interleave(s, o); break;
    case kVmvp:
      memcpy(result, o.a, bytes);
      memcpy(result + bytes, o.b, bytes);
      break;
    default:
      if (s.lane_bytes == 1) MapEither<int8_t, uint8_t>(s, o);
      if (s.lane_bytes == 2) MapEither<int16_t, uint16_t>(s, o);
      if (s.lane_bytes == 4) MapEither<int32_t, uint32_t>(s, o);
  }
  // clang-format on
  memcpy(at(s.vd), result, s.results() * bytes);
}

}  // namespace kelvin
