// UNIDIRECTIONAL_SEQUENCE_LSTM. With integers, a gate is Q12 before its curve and Q15 after it.
#ifndef KBENCH_BUILTIN_KERNELS_LSTM_H_
#define KBENCH_BUILTIN_KERNELS_LSTM_H_

#include "builtin/kernels/fully_connected.h"
#include "builtin/kernels/sigmoid.h"

namespace kbench {

// One of the two fully connected layers that feed a gate. Each is rounded and saturated alone.
struct GateLayer {
  const Tensor* weights;  // [units, depth]
  const Tensor* bias;     // may be null
  int32_t input_offset;
  int32_t weight_offset;
  Factor factor;
};

struct Gate {
  GateLayer of_input, of_hidden;
};

// How an element-wise product becomes a stored value.
struct GateScaling {
  Factor factor;
  int32_t offset;
  Bounds bounds;
};

struct LstmArgs {
  const Tensor* input;
  const Tensor* hidden;  // a variable, like `cell`: [sequences * rows, units]
  const Tensor* cell;
  const Tensor* output;
  // The input is [sequences, steps, rows, depth]. The batch is in `rows` if it is time-major.
  int sequences, steps, rows, depth, units;
  Gate admit, forget, candidate, emit;  // also called the input, forget, cell and output gates
  GateScaling to_gate;                  // only its bounds, since each layer has a factor
  GateScaling kept, admitted, emitted;  // forget * cell, admit * candidate, emit * tanh(cell)
  bool has_tanh;                        // TFLM leaves out any other activation of the candidate
  bool is_clipped;
  Bounds cell_bounds;
  int32_t cell_multiplier;  // with `cell_shift`, as in TableSigmoidArgs
  int cell_shift;
  const uint16_t* table;
  void* work;  // three vectors of rows * units Cells
};

inline constexpr int32_t kTableStepsPerQ12 = 3;

template <typename Out, typename Sum>
inline Out ScaleProduct(Sum value, Factor factor, const GateScaling& scaling) {
  const int32_t scaled = RescaleBySign(value, factor) + scaling.offset;
  return static_cast<Out>(Bounded(scaled, scaling.bounds));
}

template <>
inline float ScaleProduct(float value, Factor, const GateScaling& scaling) {
  return Bounded(value, scaling.bounds);
}

// A tensor's shape over other bytes. TFLM too copies the shape of each operand at every step,
// which is much of what a small LSTM costs.
[[gnu::noinline]] inline Tensor ViewOf(const Tensor& tensor, const void* bytes) {
  Tensor view = {bytes, tensor.rank, {}};
  __builtin_memcpy(view.dims, tensor.dims, tensor.rank * sizeof(int));
  return view;
}

template <typename Weight, typename Sum, typename T, typename Cell>
[[gnu::noinline]] void ApplyLayer(const LstmArgs& args, const GateLayer& layer,
                                  const Tensor& source, const T* values, Cell* results) {
  const Tensor input = ViewOf(source, values);
  const Tensor filter = ViewOf(*layer.weights, layer.weights->bytes);
  const Tensor bias = layer.bias ? ViewOf(*layer.bias, layer.bias->bytes) : Tensor{};
  const int rows = args.rows, units = filter.dims[0], depth = filter.dims[1];
  const Weight* weights = filter.data<Weight>();
  for (int row = 0; row < rows; ++row) {
    for (int unit = 0; unit < units; ++unit) {
      Sum sum = 0;
      for (int d = 0; d < depth; ++d) {
        sum += Shifted(input.data<T>()[row * depth + d], layer.input_offset) *
               Shifted(weights[unit * depth + d], layer.weight_offset);
      }
      if (bias.bytes) sum += bias.data<Sum>()[unit];
      results[row * units + unit] = ScaleProduct<Cell>(sum, layer.factor, args.to_gate);
    }
  }
}

template <typename Cell, typename Out>
[[gnu::noinline]] void MultiplyEach(int size, const GateScaling& scaling, const Cell* a,
                                    const Cell* b, Out* results) {
  for (int i = 0; i < size; ++i)
    results[i] = ScaleProduct<Out>(a[i] * b[i], scaling.factor, scaling);
}

inline void AddTo(int size, float* sums, const float* terms) {
  for (int i = 0; i < size; ++i) sums[i] += terms[i];
}

inline void AddTo(int size, int16_t* sums, const int16_t* terms) {
  for (int i = 0; i < size; ++i) sums[i] = Saturate<int16_t>(sums[i] + terms[i]);
}

enum class Squash { kLogistic, kTanh };

template <Squash kCurve, typename Cell>
[[gnu::noinline]] void ApplyCurve(const LstmArgs& args, const Cell* values, Cell* results,
                                  int32_t multiplier = kTableStepsPerQ12, int shift = 0) {
  const Tensor from = {values, 2, {args.rows, args.units}};
  const Tensor to = {results, 2, {args.rows, args.units}};
  if constexpr (sizeof(Cell) == sizeof(float)) {
    (kCurve == Squash::kTanh ? Tanh<Cell> : Logistic<Cell>)({&from, &to});
  } else {
    (kCurve == Squash::kTanh ? TableTanh<Cell>
                             : TableLogistic<Cell>)({&from, &to, multiplier, shift, args.table});
  }
}

// Advances `rows` of the state by one step.
template <typename Weight, typename Sum, typename T, typename Cell>
inline void StepLstm(const LstmArgs& args, const T* input, T* hidden, Cell* cell) {
  const int size = args.rows * args.units;
  Cell* const gate = static_cast<Cell*>(args.work);
  Cell* const other = gate + size;
  Cell* const spare = other + size;
  const auto sum = [&](const Gate& layers, Cell* sums) {
    ApplyLayer<Weight, Sum>(args, layers.of_input, *args.input, input, sums);
    ApplyLayer<Weight, Sum>(args, layers.of_hidden, *args.hidden, hidden, spare);
    AddTo(size, sums, spare);
  };
  const auto open = [&](const Gate& layers) {
    sum(layers, gate);
    ApplyCurve<Squash::kLogistic>(args, gate, gate);
  };

  open(args.forget);
  MultiplyEach(size, args.kept, gate, cell, cell);

  open(args.admit);
  sum(args.candidate, other);
  if (args.has_tanh) ApplyCurve<Squash::kTanh>(args, other, other);
  MultiplyEach(size, args.admitted, gate, other, other);
  AddTo(size, cell, other);
  if (args.is_clipped) {
    for (int i = 0; i < size; ++i) cell[i] = Bounded(cell[i], args.cell_bounds);
  }

  open(args.emit);
  ApplyCurve<Squash::kTanh>(args, cell, other, args.cell_multiplier, args.cell_shift);
  MultiplyEach(size, args.emitted, gate, other, hidden);
}

template <typename T, typename Weight, typename Sum, typename Cell>
void Lstm(const LstmArgs& args) {
  const int size = args.rows * args.units;
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  for (int sequence = 0; sequence < args.sequences; ++sequence) {
    T* hidden = args.hidden->mutable_data<T>() + sequence * size;
    Cell* cell = args.cell->mutable_data<Cell>() + sequence * size;
    for (int step = 0; step < args.steps; ++step) {
      StepLstm<Weight, Sum>(args, input, hidden, cell);
      __builtin_memcpy(output, hidden, size * sizeof(T));
      input += args.rows * args.depth;
      output += size;
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_LSTM_H_
