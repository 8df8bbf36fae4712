#include "cores/coralnpu/vector_word.h"

namespace coralnpu {
namespace {

using enum VectorKind;
using enum VectorClass::Trait;
using enum VectorWord::Format;

constexpr uint32_t kConversions = 0x12, kRootsAndClass = 0x13;  // values of funct6

constexpr VectorClass IntegerClass(uint32_t funct6) {
  if (funct6 <= 0x07) return {kAdd};
  if (funct6 <= 0x0B) return {kLogic};
  if (funct6 == 0x0C) return {kGather};
  if (funct6 <= 0x0F) return {kSlide};
  if (funct6 == 0x10 || funct6 == 0x12) return {kAdd};  // with carry
  if (funct6 == 0x17) return {kLogic};                  // merge and move
  if (funct6 <= 0x1F) return {kCompare};                // and carry out
  if (funct6 <= 0x23) return {kAdd};                    // saturating
  if (funct6 == 0x27) return {kMultiply};
  if (funct6 <= 0x2B) return {kLogic};               // shifts
  if (funct6 <= 0x2F) return {kLogic, kWideSource};  // narrowing shifts and clips
  return {kReduce, kWideSum};
}

constexpr VectorClass MultiplyClass(uint32_t funct6) {
  if (funct6 <= 0x07) return {kReduce};
  if (funct6 <= 0x0B) return {kAdd};  // averaging
  if (funct6 <= 0x0F) return {kSlide};
  if (funct6 == 0x10) return {kScalarMove};
  if (funct6 == 0x12) return {kExtend};
  if (funct6 == 0x14) return {kMaskUnary};
  if (funct6 == 0x17) return {kCompress};
  if (funct6 <= 0x1F) return {kMaskLogic};
  if (funct6 <= 0x23) return {kDivide};
  if (funct6 <= 0x27) return {kMultiply};
  if (funct6 <= 0x2F) return {kMultiply, kAccumulates};
  if (funct6 <= 0x33) return {kAdd, kWideResult};
  if (funct6 <= 0x37) return {kAdd, kWideResult | kWideSource};
  if (funct6 <= 0x3B) return {kMultiply, kWideResult};
  return {kMultiply, kWideResult | kAccumulates};
}

constexpr VectorClass FloatClass(uint32_t funct6) {
  if (funct6 <= 0x07 && funct6 % 2) return {kFloatReduce};
  if (funct6 <= 0x0D) return {kFloat};
  if (funct6 <= 0x0F) return {kSlide};
  if (funct6 == 0x10) return {kScalarMove};
  if (funct6 == 0x17) return {kLogic};  // merge and move
  if (funct6 <= 0x1F) return {kFloatCompare};
  if (funct6 <= 0x21) return {kFloatDivide};
  if (funct6 <= 0x27) return {kFloat};
  return {kFloat, kAccumulates};
}

VectorClass UnaryFloatClass(VectorWord word) {
  const uint32_t code = word.vs1();
  if (word.funct6() == kRootsAndClass)
    return {code == 0 ? kFloatDivide : code < 0x10 ? kFloatEstimate : kFloat, kUnary};
  if (code < 0x08) return {kFloat, kUnary};
  return code < 0x10 ? VectorClass{kFloat, kUnary | kWideResult}
                     : VectorClass{kFloat, kUnary | kWideSource};
}

struct ClassTable {
  VectorClass by_format[8][64] = {};

  constexpr ClassTable() {
    for (uint32_t funct6 = 0; funct6 < 64; ++funct6) {
      by_format[kIvv][funct6] = by_format[kIvi][funct6] = by_format[kIvx][funct6] =
          IntegerClass(funct6);
      by_format[kMvv][funct6] = by_format[kMvx][funct6] = MultiplyClass(funct6);
      by_format[kFvv][funct6] = by_format[kFvf][funct6] = FloatClass(funct6);
    }
    by_format[kIvv][0x0E] = {kGather};
    by_format[kIvi][0x27] = {kMoveWhole};
  }
};

constexpr ClassTable kClasses;

}  // namespace

VectorClass VectorWord::Class() const {
  if (funct3() == kFvv && (funct6() == kConversions || funct6() == kRootsAndClass))
    return UnaryFloatClass(*this);
  return kClasses.by_format[funct3()][funct6()];
}

bool VectorWord::NeedsConfiguration() const {
  if (is_memory()) return true;
  if (funct3() != kMvv) return funct3() == kFvv && Class().kind == kFloatReduce;
  // The RTL looks for the widening sums in this format, where their codes are vwaddu's and vwadd's.
  if (funct6() == 0x30 || funct6() == 0x31) return true;
  switch (Class().kind) {
    case kReduce:
    case kCompress: return true;
    case kScalarMove: return vs1() != 0;
    case kMaskUnary: return vs1() != kIndex;
    default: return false;
  }
}

}  // namespace coralnpu
