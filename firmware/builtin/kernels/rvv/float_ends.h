// QUANTIZE from floats and DEQUANTIZE to them.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_ENDS_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_ENDS_H_

#include "builtin/kernels/quantize.h"
#include "builtin/kernels/rvv/lanes.h"

namespace kbench {

struct FloatQuantizeArgs {
  const Tensor* input;
  const Tensor* output;
  uint32_t scale_bits;
  uint32_t reciprocal;  // 2^53 over the scale's 24-bit mantissa
  int32_t zero_point;
};

// round(x / scale) as a float division would give it, from the bits of x and in integers alone. So
// it needs no float unit, and a divider that is one step low cannot move it.
//
// A product with the reciprocal gives the whole steps, or one too few just above a whole number.
// The remainder after those is exact, although its terms overflow. The division rounds to the half
// step from up to half its last place below, and so that much is added before comparing.
template <typename T>
void FloatQuantize(const FloatQuantizeArgs& args) {
  constexpr uint32_t kDoubling = 1 << 23;
  const uint32_t scale = args.scale_bits, reciprocal = args.reciprocal;
  const uint32_t mantissa = scale % kDoubling + kDoubling;
  // A quarter of a step rounds to 0 like anything less, and 2^16 steps saturate like anything more.
  const uint32_t least = scale - 2 * kDoubling, most = scale + 16 * kDoubling;
  const int32_t zero_point = args.zero_point;
  const uint32_t* input = args.input->data<uint32_t>();
  T* output = args.output->mutable_data<T>();
  size_t vl;
  for (int count = args.input->size(); count > 0; count -= vl, input += vl, output += vl) {
    vl = Lanes(count);
    const vuint32m4_t bits = __riscv_vle32_v_u32m4(input, vl);
    const vint32m4_t signs =
        __riscv_vor(__riscv_vsra(__riscv_vreinterpret_i32m4(bits), 31, vl), 1, vl);
    const vuint32m4_t size =
        __riscv_vminu(__riscv_vmaxu(__riscv_vand(bits, INT32_MAX, vl), least, vl), most, vl);
    const vuint32m4_t digits = __riscv_vor(__riscv_vsll(size, 8, vl), 1u << 31, vl);
    const vuint32m4_t exponents = __riscv_vsub(__riscv_vsrl(size, 23, vl), least >> 23, vl);
    const vuint32m4_t steps =
        __riscv_vsrl(__riscv_vmulhu(digits, reciprocal, vl), __riscv_vrsub(exponents, 31, vl), vl);
    // In units of a quarter of the scale's last place.
    const vuint32m4_t exact = __riscv_vsll(__riscv_vsrl(digits, 8, vl), exponents, vl);
    const vuint32m4_t places =
        __riscv_vsrl(__riscv_vrsub(size, scale + 23 * kDoubling - 1, vl), 23, vl);
    const vuint32m4_t slack = __riscv_vsrl(__riscv_vmv_v_x_u32m4(mantissa, vl), places, vl);
    const vuint32m4_t rest =
        __riscv_vnmsac(__riscv_vadd(exact, slack, vl), 4 * mantissa, steps, vl);
    const vuint32m4_t goes_up = __riscv_vsrl(__riscv_vrsub(rest, 2 * mantissa - 1, vl), 31, vl);
    const vint32m4_t rounded = __riscv_vreinterpret_i32m4(__riscv_vadd(steps, goes_up, vl));
    const vint32m4_t stored = __riscv_vadd(__riscv_vmul(rounded, signs, vl), zero_point, vl);
    const vint16m2_t halves = __riscv_vnclip(stored, 0, __RISCV_VXRM_RNU, vl);
    if constexpr (sizeof(T) == 1) {
      __riscv_vse8(output, __riscv_vnclip(halves, 0, __RISCV_VXRM_RNU, vl), vl);
    } else {
      __riscv_vse16(output, halves, vl);
    }
  }
}

// TFLM's product in double precision is exact, so rounding it gives the single-precision product.
template <typename T>
void FloatDequantize(const AffineArgs& args) {
  const float scale = args.scale;
  const int32_t zero = args.zero_point;
#if __riscv_v_elen_fp >= 32
  const T* input = args.input->data<T>();
  float* output = args.output->mutable_data<float>();
  size_t vl;
  for (int count = args.input->size(); count > 0; count -= vl, input += vl, output += vl) {
    vl = Lanes(count);
    vint32m4_t values;
    if constexpr (__is_same(T, uint8_t)) {
      values = __riscv_vreinterpret_i32m4(__riscv_vzext_vf4(__riscv_vle8_v_u8m1(input, vl), vl));
    } else {
      values = LoadWide(input, vl);
    }
    const vfloat32m4_t steps = __riscv_vfcvt_f(__riscv_vsub(values, zero, vl), vl);
    __riscv_vse32(output, __riscv_vfmul(steps, scale, vl), vl);
  }
#else
  Map<T, float>(args, [scale, zero](T x) { return scale * (x - zero); });
#endif
}

struct TableDequantizeArgs {
  const Tensor* input;
  const Tensor* output;
  const void* table;  // 256 floats, by the input's bits
};

template <typename T>
void TableDequantize(const TableDequantizeArgs& args) {
  const uint32_t* table = static_cast<const uint32_t*>(args.table);
  const uint8_t* input = args.input->data<uint8_t>();
  uint32_t* output = args.output->mutable_data<uint32_t>();
  size_t vl;
  for (int count = args.input->size(); count > 0; count -= vl, input += vl, output += vl) {
    vl = __riscv_vsetvl_e8m2(count);
    const vuint16m4_t offsets = __riscv_vwmulu(__riscv_vle8_v_u8m2(input, vl), sizeof(float), vl);
    __riscv_vse32(output, __riscv_vluxei16_v_u32m8(table, offsets, vl), vl);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FLOAT_ENDS_H_
