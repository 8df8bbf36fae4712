// The Signal library's steps on either side of a Fourier transform.
#ifndef KBENCH_BUILTIN_KERNELS_SPECTRUM_H_
#define KBENCH_BUILTIN_KERNELS_SPECTRUM_H_

#include "builtin/quantized.h"
#include "builtin/tensor.h"

namespace kbench {

struct SignalWindowArgs {
  const Tensor* input;
  const Tensor* weights;
  const Tensor* output;
  int shift;
};

template <typename T>
void SignalWindow(const SignalWindowArgs& args) {
  const int length = args.weights->dims[0], total = args.input->size(), shift = args.shift;
  const T* weights = args.weights->data<T>();
  for (int at = 0; at < total; at += length) {
    const T* input = args.input->data<T>() + at;
    T* output = args.output->mutable_data<T>() + at;
    for (int i = 0; i < length; ++i) {
      output[i] = Clamp<int32_t>(input[i] * weights[i] >> shift, INT16_MIN, INT16_MAX);
    }
  }
}

struct SignalFftAutoScaleArgs {
  const Tensor* input;
  const Tensor* output;
  const Tensor* shift;
};

// Shifts the samples up as far as the loudest allows.
template <typename T>
void SignalFftAutoScale(const SignalFftAutoScaleArgs& args) {
  const int count = args.output->dims[0];
  const T* input = args.input->data<T>();
  // As in TFLM, -32768 wraps the peak round, and the search begins again after it.
  T peak = 0;
  for (int i = 0; i < count; ++i) {
    if (input[i] > peak) {
      peak = input[i];
    } else if (-input[i] > peak) {
      peak = static_cast<T>(-input[i]);
    }
  }
  const int shift = peak > 0 ? __builtin_clz(peak) - 17 : 0;
  T* output = args.output->mutable_data<T>();
  for (int i = 0; i < count; ++i) output[i] = static_cast<T>(input[i] << shift);
  *args.shift->mutable_data<int32_t>() = shift;
}

struct SignalEnergyArgs {
  const Tensor* input;  // real and imaginary parts in turn
  const Tensor* output;
  int start, end;  // the other bins are not written
};

template <typename T>
void SignalEnergy(const SignalEnergyArgs& args) {
  const T* parts = args.input->data<T>();
  uint32_t* output = args.output->mutable_data<uint32_t>();
  for (int bin = args.start, end = args.end; bin < end; ++bin) {
    const int32_t re = parts[2 * bin], im = parts[2 * bin + 1];
    output[bin] = static_cast<uint32_t>(re * re) + im * im;
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_SPECTRUM_H_
