// ADD_N and CUMSUM, which add up many terms of one scale.
#ifndef KBENCH_BUILTIN_KERNELS_ACCUMULATION_H_
#define KBENCH_BUILTIN_KERNELS_ACCUMULATION_H_

#include "builtin/kernels/elementwise.h"
#include "builtin/rows.h"

namespace kbench {

// Only for int8_t, whose terms are widened by 20 bits and go to a common scale.
struct TermScaling {
  int32_t input_offset, output_offset;
  Factor input_factor, output_factor;
};

struct AddNArgs {
  const Tensor* const* inputs;
  int count;
  const Tensor* output;
  TermScaling scaling;
};

struct CumsumArgs {
  const Tensor* input;
  const Tensor* output;
  int axis;
  bool exclusive, reverse;
  TermScaling scaling;
};

template <typename T>
struct RunningSum {
  const TermScaling& scaling;
  uint32_t sum = 0;  // unsigned, so that overflow wraps

  // TFLM starts from a stored 0, not a real one, so its sums are off by the input's zero point.
  explicit RunningSum(const TermScaling& units) : scaling(units) { Add(0); }

  void Add(T term) { sum += Shrink((term + scaling.input_offset) << 20, scaling.input_factor); }
  T Result() const {
    return Saturate<T>(Shrink(sum, scaling.output_factor) + scaling.output_offset);
  }
};

template <>
struct RunningSum<float> {
  float sum = 0;

  explicit RunningSum(const TermScaling&) {}

  void Add(float term) { sum += term; }
  float Result() const { return sum; }
};

template <typename T>
void AddN(const AddNArgs& args) {
  T* output = args.output->mutable_data<T>();
  const int size = args.output->size();
  for (int i = 0; i < size; ++i) {
    RunningSum<T> sum(args.scaling);
    for (int term = 0; term < args.count; ++term) sum.Add(args.inputs[term]->data<T>()[i]);
    output[i] = sum.Result();
  }
}

template <typename T>
void Cumsum(const CumsumArgs& args) {
  const Tensor& input = *args.input;
  const int rows = RowCount(input, args.axis), length = input.dims[args.axis];
  const int stride = RowLength(input, args.axis + 1);
  const T* values = input.data<T>();
  T* output = args.output->mutable_data<T>();
  for (int lane = 0; lane < stride; ++lane) {
    for (int row = 0; row < rows; ++row) {
      RunningSum<T> sum(args.scaling);
      for (int step = 0; step < length; ++step) {
        const int i = (row * length + (args.reverse ? length - 1 - step : step)) * stride + lane;
        const RunningSum<T> before = sum;
        sum.Add(values[i]);
        output[i] = (args.exclusive ? before : sum).Result();
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_ACCUMULATION_H_
