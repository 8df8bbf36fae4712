// The float operators that work element by element, and SOFTMAX. They take the reference kernels'
// arguments as they are.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_FLOAT_ELEMENTWISE_H_
#define KBENCH_BUILTIN_KERNELS_RVV_FLOAT_ELEMENTWISE_H_

#include "builtin/kernels/arithmetic.h"
#include "builtin/kernels/relu.h"
#include "builtin/kernels/rvv/float_lanes.h"
#include "builtin/kernels/softmax.h"
#include "maths/curves.h"

namespace kbench {

// Fills the output under axes[level] and returns where that part ends.
template <typename Function>
[[gnu::flatten]] float* CombineFloats(const BroadcastAxis* axes, int level, const float* left,
                                      const float* right, float* output, Function function) {
  auto [count, left_stride, right_stride] = axes[level];
  if (level > 0) {
    for (; count > 0; --count, left += left_stride, right += right_stride) {
      output = CombineFloats(axes, level - 1, left, right, output, function);
    }
    return output;
  }
  if (left_stride == 0) {
    MapFloatsInFours(output, count, function, Repeated{*left}, right);
  } else if (right_stride == 0) {
    MapFloatsInFours(output, count, function, left, Repeated{*right});
  } else {
    MapFloatsInFours(output, count, function, left, right);
  }
  return output + count;
}

template <typename Function>
inline void CombineFloats(const Operands& operands, Function function) {
  CombineFloats(operands.axes, operands.rank - 1, operands.left->data<float>(),
                operands.right->data<float>(), operands.output->mutable_data<float>(), function);
}

template <typename Function>
inline void CombineWithinBounds(const ArithmeticArgs& args, Function function) {
  const float low = args.bounds.real_min, high = args.bounds.real_max;
  CombineFloats(args.operands, [=](FloatLanes lanes, Floats a, Floats b) {
    return lanes.Limited(function(lanes, a, b), low, high);
  });
}

template <typename T>
void FloatAdd(const ArithmeticArgs& args) {
  CombineWithinBounds(args, [](FloatLanes lanes, Floats a, Floats b) { return lanes.Add(a, b); });
}

template <typename T>
void FloatSub(const ArithmeticArgs& args) {
  CombineWithinBounds(args, [](FloatLanes lanes, Floats a, Floats b) { return lanes.Sub(a, b); });
}

template <typename T>
void FloatMul(const ArithmeticArgs& args) {
  CombineWithinBounds(args, [](FloatLanes lanes, Floats a, Floats b) { return lanes.Mul(a, b); });
}

template <typename T>
void FloatPrelu(const BinaryArgs& args) {
  CombineFloats(args.operands, [](FloatLanes lanes, Floats x, Floats slope) {
    return lanes.Pick(lanes.Below(x, 0), lanes.Mul(x, slope), x);
  });
}

template <typename Args, typename Function>
inline void MapTensor(const Args& args, Function function) {
  MapFloatsInFours(args.output->template mutable_data<float>(), args.input->size(), function,
                   args.input->template data<float>());
}

template <typename T>
void FloatRelu(const UnaryArgs& args) {
  constexpr int32_t kInfinityBits = 0x7F800000;  // -ffast-math refuses it as a float
  MapTensor(args,
            [](FloatLanes lanes, Floats x) { return lanes.Limited(x, 0, FloatOf(kInfinityBits)); });
}

template <typename T>
void FloatRelu6(const UnaryArgs& args) {
  MapTensor(args, [](FloatLanes lanes, Floats x) { return lanes.Limited(x, 0, 6); });
}

template <typename T>
void FloatLeakyRelu(const LeakyReluArgs& args) {
  const float alpha = args.alpha;
  if (0 < alpha && alpha <= 1) {  // as is usual, and then no comparison is needed
    return MapTensor(
        args, [alpha](FloatLanes lanes, Floats x) { return lanes.Max(x, lanes.Mul(x, alpha)); });
  }
  MapTensor(args, [alpha](FloatLanes lanes, Floats x) {
    return lanes.Pick(lanes.Above(x, 0), x, lanes.Mul(x, alpha));
  });
}

template <typename T>
void FloatHardSwish(const UnaryArgs& args) {
  MapTensor(args, [](FloatLanes lanes, Floats x) {
    return lanes.Div(lanes.Mul(x, lanes.Limited(lanes.Add(x, 3.f), 0, 6)), 6.f);
  });
}

[[gnu::noinline]] inline void LogisticOfEach(const float* input, int size, float* output) {
  const auto logistic = [](FloatLanes lanes, Floats x) {
    // Far to the left TFLM takes the divisor to be 1, which changes the fourth digit.
    const auto is_far = lanes.Below(x, -9);
    const Floats power = ExpOf(lanes, lanes.Pick(is_far, x, lanes.Mul(x, -1.f)));
    return lanes.Pick(is_far, power, lanes.Div(lanes.All(1), lanes.Add(power, 1.f)));
  };
  MapFloats(output, size, logistic, input);
}

[[gnu::noinline]] inline void TanhOfEach(const float* input, int size, float* output) {
  MapFloats(output, size, [](FloatLanes lanes, Floats x) { return TanhOf(lanes, x); }, input);
}

template <typename T>
void FloatLogistic(const UnaryArgs& args) {
  LogisticOfEach(args.input->data<T>(), args.input->size(), args.output->mutable_data<T>());
}

template <typename T>
void FloatTanh(const UnaryArgs& args) {
  TanhOfEach(args.input->data<T>(), args.input->size(), args.output->mutable_data<T>());
}

template <typename T>
void FloatElu(const UnaryArgs& args) {
  const auto elu = [](FloatLanes lanes, Floats x) {
    return lanes.Pick(lanes.Below(x, 0), GrowthOf(lanes, lanes.Max(x, lanes.All(-18))), x);
  };
  MapFloats(args.output->mutable_data<T>(), args.input->size(), elu, args.input->data<T>());
}

// The peak and the total are scalar, since a vector unit adds in order no faster.
template <typename T>
void FloatSoftmax(const SoftmaxArgs& args) {
  ForEachRow<T, T>(args, [beta = args.beta](const T* input, T* output, int length, T peak) {
    const auto weigh = [=](FloatLanes lanes, Floats x) {
      return ExpOf(lanes, lanes.Mul(lanes.Sub(x, peak), beta));
    };
    MapFloats(output, length, weigh, input);
    T total = 0;
    for (int i = 0; i < length; ++i) total += output[i];
    const auto share = [total](FloatLanes lanes, Floats x) { return lanes.Div(x, total); };
    MapFloats(output, length, share, output);
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_FLOAT_ELEMENTWISE_H_
