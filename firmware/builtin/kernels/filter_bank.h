// The Signal library's filter bank, and the steps that work on its channels.
#ifndef KBENCH_BUILTIN_KERNELS_FILTER_BANK_H_
#define KBENCH_BUILTIN_KERNELS_FILTER_BANK_H_

#include "builtin/tensor.h"

namespace kbench {

// The spectrum is cut into one more band than there are channels. A channel is a triangle, which
// rises across one band and falls across the next.
struct SignalFilterBankArgs {
  const Tensor* input;
  const Tensor* falling;  // weights
  const Tensor* rising;
  const Tensor* first_bins;  // for each band, as are the next two
  const Tensor* first_weights;
  const Tensor* widths;
  const Tensor* output;
  int bands;
  void* sums;  // a uint64_t for each band
};

template <typename T>
void SignalFilterBank(const SignalFilterBankArgs& args) {
  uint64_t* const sums = static_cast<uint64_t*>(args.sums);
  uint64_t risen = 0;
  for (int band = 0; band < args.bands; ++band) {
    const T* energy = args.input->data<T>() + args.first_bins->data<int16_t>()[band];
    const int first = args.first_weights->data<int16_t>()[band];
    const int16_t* falling = args.falling->data<int16_t>() + first;
    const int16_t* rising = args.rising->data<int16_t>() + first;
    uint64_t sum = risen;
    risen = 0;
    for (int i = 0; i < args.widths->data<int16_t>()[band]; ++i) {
      sum += uint64_t{energy[i]} * falling[i];
      risen += uint64_t{energy[i]} * rising[i];
    }
    sums[band] = sum;
  }
  __builtin_memcpy(args.output->mutable_data<void>(), sums + 1, args.output->size() * sizeof *sums);
}

namespace channels {

// A real call, which is how TFLM's kernels reach theirs.
[[gnu::noinline]] inline int LeadingZeros(uint32_t value) {
  return value ? __builtin_clz(value) : 32;
}

// The nearest whole root that has half of T's bits, found a binary digit at a time.
template <typename T>
[[gnu::noinline]] uint32_t NearestRoot(T rest) {
  if (!rest) return 0;
  const int top = sizeof(T) == 8 ? 63 - __builtin_clzll(rest) : 31 - LeadingZeros(rest);
  T root = 0, square = T{1} << (top & ~1);
  for (int digit = top / 2; digit >= 0; --digit, square >>= 2) {
    const T trial = root + square;
    root >>= 1;
    if (trial <= rest) {
      rest -= trial;
      root += square;
    }
  }
  constexpr T kLargest = ~T{0} >> 4 * sizeof(T);
  return root + (rest > root && root < kLargest);
}

// The natural logarithm in Q16, of at least 1. `bulge` has how far log2 lies above its chord, in
// Q16, at each 128th of an octave.
[[gnu::noinline]] inline uint32_t NaturalLog(uint32_t value, const uint16_t* bulge) {
  constexpr uint64_t kLn2 = 0.6931471805599453 * 65536 + 0.5;
  const int octave = 31 - LeadingZeros(value);
  const int32_t fraction = value << (31 - octave) >> 15 & 0xFFFF;
  const uint16_t* around = bulge + fraction / 512;
  // TFLM divides the slope by the whole octave, and not by the 128th.
  const int32_t above = around[0] + ((around[1] - around[0]) * (fraction % 512) >> 16);
  return (kLn2 * static_cast<uint32_t>((octave << 16) + fraction + above) + 0x8000) >> 16;
}

// `curve` has the gains for 0 to 2, and then a quadratic for each octave in every fourth place.
inline int16_t Gain(uint32_t noise, const int16_t* curve) {
  if (noise < 3) return curve[noise];
  const int spare = LeadingZeros(noise);
  const int16_t* terms = curve + 4 * (30 - spare) + 2;
  const int32_t along = noise << spare >> 21 & 1023;
  const uint32_t slope = terms[1] * 32 + (terms[2] * along >> 5);
  return static_cast<int16_t>(terms[0] + (static_cast<int32_t>(slope * along + (1 << 14)) >> 15));
}

}  // namespace channels

struct SignalFilterBankSquareRootArgs {
  const Tensor* input;
  const Tensor* shift;
  const Tensor* output;
};

template <typename T>
void SignalFilterBankSquareRoot(const SignalFilterBankSquareRootArgs& args) {
  const int count = args.input->dims[0], shift = *args.shift->data<int32_t>() & 31;
  const T* input = args.input->data<T>();
  uint32_t* output = args.output->mutable_data<uint32_t>();
  for (int i = 0; i < count; ++i) {
    const T value = input[i];
    const uint32_t root =
        value >> 32 ? channels::NearestRoot(value) : channels::NearestRoot<uint32_t>(value);
    output[i] = root >> shift;
  }
}

struct SignalSpectralSubtractionArgs {
  const Tensor* input;
  const Tensor* output;
  const Tensor* noise_output;
  int channels;
  struct {
    int32_t fresh, kept;
  } shares[2];  // of the running average, for even and for odd channels
  int32_t least_share;
  int share_bits;
  int noise_bits;  // that the average has beyond the input's
  bool caps_noise;
  void* noise;
};

template <typename T>
void SignalSpectralSubtraction(const SignalSpectralSubtractionArgs& args) {
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  T* const noise = static_cast<T*>(args.noise);
  for (int i = 0; i < args.channels; ++i) {
    const T level = input[i] << args.noise_bits;
    const auto [fresh, kept] = args.shares[i % 2];
    noise[i] = (uint64_t{level} * T(fresh) + uint64_t{noise[i]} * T(kept)) >> args.share_bits;
    const T removed = noise[i] < level ? noise[i] : level;
    if (args.caps_noise) noise[i] = removed;
    const T left = (level - removed) >> args.noise_bits;
    const T least = uint64_t{input[i]} * T(args.least_share) >> args.share_bits;
    output[i] = left < least ? least : left;
  }
  __builtin_memcpy(args.noise_output->mutable_data<T>(), noise,
                   args.noise_output->size() * sizeof(T));
}

struct SignalPcanArgs {
  const Tensor* input;
  const Tensor* noise;
  const Tensor* curve;
  const Tensor* output;
  int shift;
};

// The ratio x of signal to noise, in Q12, becomes x^2/4 below 2 and x - 1 above, in Q6.
template <typename T>
void SignalPcan(const SignalPcanArgs& args) {
  const int count = args.input->dims[0];
  T* values = args.output->mutable_data<T>();
  __builtin_memcpy(values, args.input->data<T>(), count * sizeof(T));
  for (int i = 0; i < count; ++i) {
    const T gain = channels::Gain(args.noise->data<T>()[i], args.curve->data<int16_t>());
    const T ratio = uint64_t{values[i]} * gain >> args.shift;
    values[i] = ratio >> 13 ? (ratio >> 6) - 64 : ratio * ratio >> 20;
  }
}

struct SignalFilterBankLogArgs {
  const Tensor* input;
  const Tensor* output;
  int input_shift;
  int32_t output_scale;
  const uint16_t* bulge;
};

template <typename T>
void SignalFilterBankLog(const SignalFilterBankLogArgs& args) {
  const int count = args.input->dims[0];
  const T* input = args.input->data<T>();
  int16_t* output = args.output->mutable_data<int16_t>();
  for (int i = 0; i < count; ++i) {
    const T value = input[i] << args.input_shift;
    const T logarithm = value > 1 ? channels::NaturalLog(value, args.bulge) : 0;
    const T scaled = (logarithm * args.output_scale + 0x8000) >> 16;
    output[i] = scaled > INT16_MAX ? INT16_MAX : scaled;
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_FILTER_BANK_H_
