#include "isa/compressed.h"

namespace {

enum Opcode : uint32_t {
  kLoad = 0x03,
  kFloatLoad = 0x07,
  kImmediate = 0x13,
  kStore = 0x23,
  kFloatStore = 0x27,
  kRegister = 0x33,
  kLui = 0x37,
  kBranch = 0x63,
  kJalr = 0x67,
  kJal = 0x6F,
};
constexpr uint32_t kReserved = 0, kEbreak = 0x100073;
constexpr uint32_t kRa = 1, kSp = 2;
constexpr uint32_t kWordWide = 2;  // funct3 of a load or store

// Bits `high` down to `low` of `value`, moved so that the lowest is at `to`.
uint32_t Bits(uint32_t value, int high, int low, int to = 0) {
  return (value >> low & ((2u << (high - low)) - 1)) << to;
}

// Bit 12, which is every immediate's sign, from bit `to` upwards.
uint32_t Sign(uint32_t half, int to) { return -Bits(half, 12, 12) << to; }

uint32_t TypeI(Opcode opcode, uint32_t funct3, uint32_t rd, uint32_t rs1, uint32_t immediate) {
  return immediate << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode;
}

uint32_t TypeR(uint32_t funct7, uint32_t funct3, uint32_t rd, uint32_t rs1, uint32_t rs2) {
  return TypeI(kRegister, funct3, rd, rs1, funct7 << 5 | rs2);
}

uint32_t StoreWord(Opcode opcode, uint32_t base, uint32_t data, uint32_t offset) {
  return TypeI(opcode, kWordWide, offset & 31, base, (offset & ~31u) | data);
}

uint32_t Jump(uint32_t h, uint32_t rd) {
  const uint32_t offset = Sign(h, 11) | Bits(h, 11, 11, 4) | Bits(h, 10, 9, 8) | Bits(h, 8, 8, 10) |
                          Bits(h, 7, 7, 6) | Bits(h, 6, 6, 7) | Bits(h, 5, 3, 1) | Bits(h, 2, 2, 5);
  return Bits(offset, 20, 20, 31) | Bits(offset, 10, 1, 21) | Bits(offset, 11, 11, 20) |
         Bits(offset, 19, 12, 12) | rd << 7 | kJal;
}

uint32_t BranchOnZero(uint32_t h, uint32_t funct3) {
  const uint32_t offset =
      Sign(h, 8) | Bits(h, 11, 10, 3) | Bits(h, 6, 5, 6) | Bits(h, 4, 3, 1) | Bits(h, 2, 2, 5);
  return Bits(offset, 12, 12, 31) | Bits(offset, 10, 5, 25) | (8 + Bits(h, 9, 7)) << 15 |
         funct3 << 12 | Bits(offset, 4, 1, 8) | Bits(offset, 11, 11, 7) | kBranch;
}

uint32_t Quadrant0(uint32_t h, const Isa& isa) {
  const uint32_t data = 8 + Bits(h, 4, 2), base = 8 + Bits(h, 9, 7);
  const uint32_t offset = Bits(h, 12, 10, 3) | Bits(h, 6, 6, 2) | Bits(h, 5, 5, 6);
  switch (h >> 13) {
    case 0: {
      const uint32_t above_sp =
          Bits(h, 12, 11, 4) | Bits(h, 10, 7, 6) | Bits(h, 6, 6, 2) | Bits(h, 5, 5, 3);
      return above_sp ? TypeI(kImmediate, 0, data, kSp, above_sp) : kReserved;
    }
    case 2: return TypeI(kLoad, kWordWide, data, base, offset);
    case 3: return isa.zcf ? TypeI(kFloatLoad, kWordWide, data, base, offset) : kReserved;
    case 6: return StoreWord(kStore, base, data, offset);
    case 7: return isa.zcf ? StoreWord(kFloatStore, base, data, offset) : kReserved;
    default: return kReserved;
  }
}

uint32_t Arithmetic(uint32_t h, uint32_t immediate) {
  constexpr uint32_t kSubXorOrAnd[] = {0, 4, 6, 7};
  const uint32_t rd = 8 + Bits(h, 9, 7), kind = Bits(h, 11, 10), operation = Bits(h, 6, 5);
  if (kind == 2) return TypeI(kImmediate, 7, rd, rd, immediate);
  if (Bits(h, 12, 12)) return kReserved;  // for RV64
  if (kind < 2) return TypeI(kImmediate, 5, rd, rd, kind << 10 | immediate);
  return TypeR(operation ? 0 : 0x20, kSubXorOrAnd[operation], rd, rd, 8 + Bits(h, 4, 2));
}

uint32_t Quadrant1(uint32_t h) {
  const uint32_t rd = Bits(h, 11, 7), immediate = Sign(h, 5) | Bits(h, 6, 2);
  switch (h >> 13) {
    case 0: return TypeI(kImmediate, 0, rd, rd, immediate);
    case 1: return Jump(h, kRa);
    case 2: return TypeI(kImmediate, 0, rd, 0, immediate);
    case 3:
      if (!immediate) return kReserved;
      if (rd != kSp) return immediate << 12 | rd << 7 | kLui;
      return TypeI(
          kImmediate, 0, kSp, kSp,
          Sign(h, 9) | Bits(h, 6, 6, 4) | Bits(h, 5, 5, 6) | Bits(h, 4, 3, 7) | Bits(h, 2, 2, 5));
    case 4: return Arithmetic(h, immediate);
    case 5: return Jump(h, 0);
    default: return BranchOnZero(h, Bits(h, 13, 13));
  }
}

uint32_t Quadrant2(uint32_t h, const Isa& isa) {
  const uint32_t rd = Bits(h, 11, 7), rs2 = Bits(h, 6, 2), bit12 = Bits(h, 12, 12);
  const uint32_t load_offset = bit12 << 5 | Bits(h, 6, 4, 2) | Bits(h, 3, 2, 6);
  const uint32_t store_offset = Bits(h, 12, 9, 2) | Bits(h, 8, 7, 6);
  switch (h >> 13) {
    case 0: return bit12 ? kReserved : TypeI(kImmediate, 1, rd, rd, rs2);
    case 2: return rd ? TypeI(kLoad, kWordWide, rd, kSp, load_offset) : kReserved;
    case 3: return isa.zcf ? TypeI(kFloatLoad, kWordWide, rd, kSp, load_offset) : kReserved;
    case 4:
      if (rs2) return TypeR(0, 0, rd, bit12 ? rd : 0, rs2);
      if (rd) return TypeI(kJalr, 0, bit12 ? kRa : 0, rd, 0);
      return bit12 ? kEbreak : kReserved;
    case 6: return StoreWord(kStore, kSp, rs2, store_offset);
    case 7: return isa.zcf ? StoreWord(kFloatStore, kSp, rs2, store_offset) : kReserved;
    default: return kReserved;
  }
}

}  // namespace

uint32_t Expand(uint16_t half, const Isa& isa) {
  switch (half & 3) {
    case 0: return Quadrant0(half, isa);
    case 1: return Quadrant1(half);
    default: return Quadrant2(half, isa);
  }
}
