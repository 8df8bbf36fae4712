// The Signal library's Fourier transforms of real samples. In integers, each divides by its length.
#ifndef KBENCH_BUILTIN_KERNELS_FFT_H_
#define KBENCH_BUILTIN_KERNELS_FFT_H_

#include "builtin/kernels/complex_number.h"
#include "builtin/tensor.h"

namespace kbench {

// n samples are transformed as n/2 complex points, whose spectrum is then untangled.
struct SignalFftArgs {
  const Tensor* input;
  const Tensor* output;
  int points;              // n/2
  const int32_t* radices;  // 2 to 5, with `points` as their product
  const void* roots;       // complex: the `points` roots of unity
  const void* untangling;  // complex: a factor for each of bins 1 to points/2
  void* work;              // room for `points` complex numbers
  void* padded;            // as much again, for the forward transform only
};

namespace fft {

// Joins `radix` transforms of `span` points, which lie one after another, into one in their place.
template <typename T, bool kInverse>
struct Butterflies {
  using C = Complex<T>;
  C* x;
  int span;
  const C* roots;
  int stride;  // between the roots of unity of this length

  // One point of the `k`th butterfly, scaled in place as TFLM does it, and then rotated.
  template <int kRadix>
  C Arm(int k, int arm) const {
    C& point = x[k + arm * span];
    point = point.Shrunk(kRadix);
    return arm ? point * roots[k * arm * stride] : point;
  }

  [[gnu::always_inline]] void Two() const {
    for (int k = 0; k < span; ++k) {
      const C a = Arm<2>(k, 0), b = Arm<2>(k, 1);
      x[k + span] = a - b;
      x[k] = a + b;
    }
  }

  [[gnu::always_inline]] void Three() const {
    const T sine = roots[span * stride].im;
    for (int k = 0; k < span; ++k) {
      const C a = Arm<3>(k, 0), b = Arm<3>(k, 1), c = Arm<3>(k, 2);
      const C sum = b + c, centre = a - sum.Half(), swing = (b - c) * sine;
      x[k] = a + sum;
      x[k + span] = centre.PlusTurned(swing);
      x[k + 2 * span] = centre.MinusTurned(swing);
    }
  }

  [[gnu::always_inline]] void Four() const {
    for (int k = 0; k < span; ++k) {
      const C a = Arm<4>(k, 0), b = Arm<4>(k, 1), c = Arm<4>(k, 2), d = Arm<4>(k, 3);
      const C even = a + c, odd = b + d, centre = a - c, swing = b - d;
      x[k] = even + odd;
      x[k + 2 * span] = even - odd;
      x[k + (kInverse ? 1 : 3) * span] = centre.PlusTurned(swing);
      x[k + (kInverse ? 3 : 1) * span] = centre.MinusTurned(swing);
    }
  }

  [[gnu::always_inline]] void Five() const {
    const C once = roots[span * stride], twice = roots[2 * span * stride];
    for (int k = 0; k < span; ++k) {
      const C a = Arm<5>(k, 0), b = Arm<5>(k, 1), c = Arm<5>(k, 2);
      const C d = Arm<5>(k, 3), e = Arm<5>(k, 4);
      const C outer = b + e, inner = c + d, outer_gap = b - e, inner_gap = c - d;
      x[k] = a + (outer + inner);
      const C near = a + outer * once.re + inner * twice.re;
      const C near_swing = outer_gap * once.im + inner_gap * twice.im;
      x[k + span] = near.PlusTurned(near_swing);
      x[k + 4 * span] = near.MinusTurned(near_swing);
      const C far = a + outer * twice.re + inner * once.re;
      const C far_swing = outer_gap * twice.im - inner_gap * once.im;
      x[k + 2 * span] = far.PlusTurned(far_swing);
      x[k + 3 * span] = far.MinusTurned(far_swing);
    }
  }
};

// Cooley and Tukey's decimation in time, of every `stride`th point of `from`.
template <typename T, bool kInverse>
void Transform(const Complex<T>* from, int stride, int points, const int32_t* radices,
               const Complex<T>* roots, Complex<T>* to) {
  const int radix = *radices, span = points / radix;
  if (span == 1) {
    for (int part = 0; part < radix; ++part, from += stride) to[part] = *from;
  } else {
    for (int part = 0; part < radix; ++part, from += stride) {
      Transform<T, kInverse>(from, stride * radix, span, radices + 1, roots, to + part * span);
    }
  }
  const Butterflies<T, kInverse> join = {to, span, roots, stride};
  if (radix == 4) return join.Four();
  if (radix == 2) return join.Two();
  radix == 3 ? join.Three() : join.Five();
}

template <typename T>
void Forward(const SignalFftArgs& args, const T* samples, Complex<T>* bins) {
  using C = Complex<T>;
  using M = Math<T>;
  const int points = args.points;
  C* const mixed = static_cast<C*>(args.work);
  Transform<T, false>(reinterpret_cast<const C*>(samples), 1, points, args.radices,
                      static_cast<const C*>(args.roots), mixed);
  const C level = mixed[0].Shrunk(2);
  bins[0] = {T(M::Sum(level.re, level.im)), 0};
  bins[points] = {T(M::Difference(level.re, level.im)), 0};
  for (int k = 1; 2 * k <= points; ++k) {
    const C low = mixed[k].Shrunk(2), high = mixed[points - k].Conjugate().Shrunk(2);
    const C even = low + high, odd = (low - high) * static_cast<const C*>(args.untangling)[k - 1];
    bins[k] = {M::Half(M::Sum(even.re, odd.re)), M::Half(M::Sum(even.im, odd.im))};
    bins[points - k] = {M::Half(M::Difference(even.re, odd.re)),
                        M::Half(M::Difference(odd.im, even.im))};
  }
}

template <typename T>
void Inverse(const SignalFftArgs& args, const Complex<T>* bins, T* samples) {
  using C = Complex<T>;
  const int points = args.points;
  C* const mixed = static_cast<C*>(args.work);
  const T level = bins[0].re, top = bins[points].re;
  mixed[0] = C{T(Math<T>::Sum(level, top)), T(Math<T>::Difference(level, top))}.Shrunk(2);
  for (int k = 1; 2 * k <= points; ++k) {
    const C low = bins[k].Shrunk(2), high = bins[points - k].Conjugate().Shrunk(2);
    const C even = low + high, odd = (low - high) * static_cast<const C*>(args.untangling)[k - 1];
    mixed[k] = even + odd;
    mixed[points - k] = (even - odd).Conjugate();
  }
  Transform<T, true>(mixed, 1, points, args.radices, static_cast<const C*>(args.roots),
                     reinterpret_cast<C*>(samples));
  if constexpr (__is_same(T, float)) {
    for (int i = 0; i < 2 * points; ++i) samples[i] /= 2 * points;
  }
}

}  // namespace fft

template <typename T>
void SignalRfft(const SignalFftArgs& args) {
  const int length = args.input->dims[args.input->rank - 1], total = args.input->size();
  T* const padded = static_cast<T*>(args.padded);
  auto* bins = args.output->mutable_data<fft::Complex<T>>();
  for (int at = 0; at < total; at += length, bins += args.points + 1) {
    __builtin_memcpy(padded, args.input->data<T>() + at, length * sizeof(T));
    __builtin_memset(padded + length, 0, (2 * args.points - length) * sizeof(T));
    fft::Forward(args, padded, bins);
  }
}

template <typename T>
void SignalIrfft(const SignalFftArgs& args) {
  const int length = args.input->dims[args.input->rank - 1] / 2, total = args.input->size() / 2;
  T* samples = args.output->mutable_data<T>();
  for (int at = 0; at < total; at += length, samples += 2 * args.points) {
    fft::Inverse(args, args.input->data<fft::Complex<T>>() + at, samples);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_FFT_H_
