#include "cores/kelvin/simd_state.h"

#include <string.h>

namespace kelvin {
namespace {

using enum SimdOp;

void Extend(const uint8_t* bytes, bool is_signed, int offset, int16_t* into) {
  const int flip = is_signed ? 0x80 : 0;
  for (uint32_t i = 0; i < kRegisterBytes; ++i) {
    into[i] = static_cast<int16_t>((bytes[i] ^ flip) - flip + offset);
  }
}

bool UsesAddend(SimdOp op) {
  return op == kVdmulh || op == kVmulh || op == kVmacc || op == kVmadd || op == kVadd3 ||
         op == kVsha || op == kVshl;
}

}  // namespace

Stop SimdState::Execute(const Decoded& in, uint32_t pc, Hart& hart, Memory& memory) {
  const SimdWord& s = in.simd;
  const uint32_t scalar = hart.x[in.rs2];
  hart.vector_effect.access_count = 0;
  switch (s.op) {
    case kVld:
    case kVst:
    case kVstq: return Transfer(in, hart, memory);
    case kAconv: return Convolve(s, {scalar}, hart);
    case kVdwconv:
    case kAdwconv:
      if (!has_depthwise_sums_) hart.NoteErratum("depthwise-clobbered", pc);
      return ConvolveDepthwise(s, {scalar}, hart);
    case kVcget:
      memcpy(v_ + kAccumulatorRegister, sums_, sizeof(sums_));
      memset(sums_, 0, sizeof(sums_));
      break;
    case kAcset: memcpy(sums_, v_ + s.vs1, sizeof(sums_)); break;
    case kActr:
      for (uint32_t y = 0; y < 8; ++y) {
        for (uint32_t x = 0; x < 8; ++x) memcpy(&sums_[y][x], v_[s.vs1 + x] + 4 * y, 4);
      }
      break;
    case kAdwinit:
      memcpy(depthwise_sums_, v_ + s.vs1, sizeof(depthwise_sums_));
      has_depthwise_sums_ = true;
      break;
    default:
      ExecuteLanes(s, scalar, v_);
      if (UsesAddend(s.op)) has_depthwise_sums_ = false;
  }
  return Stop::kNone;
}

Stop SimdState::Transfer(const Decoded& in, Hart& hart, Memory& memory) {
  const SimdWord& s = in.simd;
  const uint32_t piece = s.op == kVstq ? kRegisterBytes / 4 : kRegisterBytes;
  const uint32_t whole = s.count * kRegisterBytes, steps = whole / piece;
  const uint32_t given = hart.x[in.rs2] * s.lane_bytes;
  const uint32_t moved = s.has_length() && given < whole ? given : whole;
  const uint32_t stride = s.has_stride() ? given : piece;
  uint8_t* data = reinterpret_cast<uint8_t*>(v_ + s.vd);
  if (!s.is_store()) memset(data + moved, 0, whole - moved);
  uint32_t address = hart.x[in.rs1], left = moved;
  for (uint32_t step = 0; step < steps; ++step, address += stride, data += piece) {
    const uint32_t length = left < piece ? left : piece;
    const Region* region = memory.Find(address, length);
    hart.vector_effect.accesses[step] = {address, length, region};
    if (!length) continue;
    if (!region) {
      hart.fault_address = address;
      return s.is_store() ? Stop::kStoreFault : Stop::kLoadFault;
    }
    if (address & kUncached) {
      return hart.Refuse("a SIMD access to uncached memory, which Kelvin gets partly wrong");
    }
    s.is_store() ? memcpy(region->At(address), data, length)
                 : memcpy(data, region->At(address), length);
    left -= length;
  }
  hart.vector_effect.access_count = steps;
  hart.vector_effect.is_store = s.is_store();
  if (!s.increments() || !in.rs1) return Stop::kNone;
  if (s.has_length()) {
    hart.x[in.rs1] += s.has_stride() ? kRegisterBytes : moved;
  } else {
    hart.x[in.rs1] += s.has_stride() ? given * steps : in.rs2 ? given : whole;
  }
  return Stop::kNone;
}

Stop SimdState::Convolve(const SimdWord& s, Command command, Hart& hart) {
  if (command.mode() || command.start() > command.stop() || command.stop() > 7) {
    return hart.Refuse("a bad command word for aconv, which needs mode 0 and start <= stop <= 7");
  }
  int16_t data[8][kRegisterBytes], weights[8][kRegisterBytes] = {};  // by pixel, and by channel
  for (uint32_t pixel = 0; pixel < 8; ++pixel) {
    Extend(v_[s.vs1 + pixel], command.is_data_signed(), command.data_offset(), data[pixel]);
  }
  for (uint32_t step = command.start(); step <= command.stop(); ++step) {
    int16_t row[kRegisterBytes];
    Extend(v_[s.vs2 + step - command.start()], command.is_weight_signed(), command.weight_offset(),
           row);
    for (uint32_t channel = 0; channel < 8; ++channel) {
      memcpy(weights[channel] + 4 * step, row + 4 * channel, 4 * sizeof(*row));
    }
  }
  for (uint32_t pixel = 0; pixel < 8; ++pixel) {
    for (uint32_t channel = 0; channel < 8; ++channel) {
      int sum = 0;
      for (uint32_t i = 0; i < kRegisterBytes; ++i) sum += data[pixel][i] * weights[channel][i];
      sums_[(pixel & 4) + kQuad[channel % 4]][pixel % 4 * 2 + channel / 4] +=
          static_cast<uint32_t>(sum);
    }
  }
  return Stop::kNone;
}

Stop SimdState::ConvolveDepthwise(const SimdWord& s, Command command, Hart& hart) {
  if (command.mode() || command.sparsity() > 2) {
    return hart.Refuse(
        "a bad command word for the depthwise engine, which needs mode 0 and sparsity 0 to 2");
  }
  uint8_t joined[3 * kRegisterBytes];
  for (uint32_t tap = 0; tap < 3; ++tap) {
    const uint32_t number = s.vs1 + command.TapRegister(tap);
    if (number >= kRegisters || s.vs2 + tap >= kRegisters) {
      return hart.Refuse("the depthwise engine's registers run past v63");
    }
    memcpy(joined + tap * kRegisterBytes, v_[number], kRegisterBytes);
  }
  const uint32_t first = command.sparsity() == 1 ? kRegisterBytes - 4 : 0;
  const uint32_t stride = command.sparsity() ? 4 : kRegisterBytes;
  int sums[kRegisterBytes] = {};
  for (uint32_t tap = 0; tap < 3; ++tap) {
    int16_t data[kRegisterBytes], weights[kRegisterBytes];
    Extend(joined + first + tap * stride, command.is_data_signed(), command.data_offset(), data);
    Extend(v_[s.vs2 + tap], command.is_weight_signed(), command.weight_offset(), weights);
    for (uint32_t i = 0; i < kRegisterBytes; ++i) sums[i] += data[i] * weights[i];
  }
  for (uint32_t i = 0; i < kRegisterBytes; ++i) {
    depthwise_sums_[kQuad[i % 4]][i / 4] += static_cast<uint32_t>(sums[i]);
  }
  if (s.op == kVdwconv) memcpy(v_ + s.vd, depthwise_sums_, sizeof(depthwise_sums_));
  return Stop::kNone;
}

}  // namespace kelvin
