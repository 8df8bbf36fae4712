// UNIDIRECTIONAL_SEQUENCE_LSTM in integers, with a group of units in the lanes.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_LSTM_H_
#define KBENCH_BUILTIN_KERNELS_RVV_LSTM_H_

#include "builtin/kernels/lstm.h"
#include "builtin/kernels/rvv/curve.h"
#include "builtin/kernels/rvv/lstm_rows.h"
#include "builtin/kernels/rvv/runs.h"
#include "builtin/kernels/rvv/vector_matrix.h"

namespace kbench {

struct VectorGateLayer {
  const void* weights;  // [depth, units]
  const Tensor* bias;   // may be null
  int32_t input_offset, weight_offset;
  Factor factor;
};

// What is not explained here is as in LstmArgs.
struct VectorLstmArgs {
  const Tensor* input;
  const Tensor* hidden;
  const Tensor* cell;
  const Tensor* output;
  int sequences, steps, rows, depth, units;
  VectorGateLayer layers[4][2];  // admit, forget, candidate and emit; of the input and the hidden
  GateScaling kept, admitted, emitted;
  bool has_tanh, is_clipped;
  Bounds cell_bounds;
  int32_t cell_multiplier;
  int cell_shift;
  const int32_t* segments;
  void* work;  // 20 bytes for each lane
};

namespace words {

// One layer's share of a gate, for the units from `first` on.
template <typename T>
[[gnu::noinline]] void GateShare(const VectorLstmArgs& args, const VectorGateLayer& layer,
                                 const T* values, int depth, int first, size_t vl, int16_t* to) {
  Line<T> vector = {values, 1, layer.input_offset};
  Line<int8_t> columns = {static_cast<const int8_t*>(layer.weights) + first, args.units,
                          layer.weight_offset};
  if constexpr (sizeof(T) == 1) {
    const Words start = layer.bias ? Load(layer.bias->data<int32_t>() + first, vl) : Splat(0, vl);
    Put(to, Scaled(AddProducts(start, vector, columns, depth, vl), layer.factor, vl), vl);
  } else {
    // The sums need 64 bits, which Zve32x lacks. So many products always fit 32.
    constexpr int kPart = 256;
    int64_t* const sums = static_cast<int64_t*>(args.work) + Take(args.units);
    int32_t* const parts = reinterpret_cast<int32_t*>(sums + vl);
    for (size_t i = 0; i < vl; ++i)
      sums[i] = layer.bias ? layer.bias->data<int64_t>()[first + i] : 0;
    for (; depth > 0; depth -= kPart) {
      Put(parts, AddProducts(Splat(0, vl), vector, columns, depth < kPart ? depth : kPart, vl), vl);
      for (size_t i = 0; i < vl; ++i) sums[i] += parts[i];
      vector.first += kPart, columns.first += kPart * columns.step;
    }
    for (size_t i = 0; i < vl; ++i) to[i] = Saturate<int16_t>(Rescale(sums[i], layer.factor));
  }
}

// Advances one row of the batch by a step. `hidden` is left for the caller to replace by `output`.
template <typename T>
inline void StepUnits(const VectorLstmArgs& args, const T* input, const T* hidden, int16_t* cell,
                      T* output) {
  EachGroup(args.units, [&](int first, size_t vl) {
    int16_t* const gates = static_cast<int16_t*>(args.work);
    for (int n = 0; n < 4; ++n) {
      constexpr int kCandidate = 2;
      int16_t* const gate = gates + n * vl;
      GateShare(args, args.layers[n][0], input, args.depth, first, vl, gate);
      Halves sums = Load(gate, vl);
      GateShare(args, args.layers[n][1], hidden, args.units, first, vl, gate);
      sums = __riscv_vsadd(sums, Load(gate, vl), vl);
      const Words positions = __riscv_vwmul(sums, kTableStepsPerQ12, vl);
      if (n != kCandidate) {
        sums = Sigmoid<false>(positions, args.segments, vl);
      } else if (args.has_tanh) {
        sums = Sigmoid<true>(positions, args.segments, vl);
      }
      Store(gate, sums, vl);
    }
    const auto gated = [&](int gate, Halves values, const GateScaling& scaling) {
      return Scaled(__riscv_vwmul(Load(gates + gate * vl, vl), values, vl), scaling.factor, vl);
    };
    const Halves kept = Saturated(gated(1, Load(cell + first, vl), args.kept), vl);
    const Halves admitted = Saturated(gated(0, Load(gates + 2 * vl, vl), args.admitted), vl);
    Halves state = __riscv_vsadd(kept, admitted, vl);
    if (args.is_clipped) state = Between(state, args.cell_bounds.min, args.cell_bounds.max, vl);
    Store(cell + first, state, vl);
    const Words positions = Positions(state, args.cell_multiplier, args.cell_shift, vl);
    const Words emitted = gated(3, Sigmoid<true>(positions, args.segments, vl), args.emitted);
    Put(output + first, __riscv_vadd(emitted, args.emitted.offset, vl), vl);
  });
}

}  // namespace words

template <typename T>
void VectorLstm(const VectorLstmArgs& args) {
  ForEachLstmRow<T, int16_t>(args, [&args](const T* input, T* hidden, int16_t* cell, T* output) {
    words::StepUnits(args, input, hidden, cell, output);
    runs::Copy(output, hidden, args.units * sizeof(T));
  });
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_LSTM_H_
