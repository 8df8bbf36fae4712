// UNIDIRECTIONAL_SEQUENCE_LSTM. The four gates' layers run as one on the convolution engine, in the
// order admit, forget, emit, candidate, so that the three which share a curve lie together.
#ifndef KBENCH_BUILTIN_KERNELS_KELVIN_LSTM_H_
#define KBENCH_BUILTIN_KERNELS_KELVIN_LSTM_H_

#include "builtin/kernels/kelvin/conv.h"
#include "builtin/kernels/kelvin/curves.h"
#include "builtin/kernels/kelvin/moves.h"

namespace kbench {

struct KelvinLstmArgs {
  const Tensor* input;
  const Tensor* hidden;
  const Tensor* cell;
  const Tensor* output;
  int sequences, steps, rows, depth, units;  // as in LstmArgs
  kelvin::Engine of_input, of_hidden;        // each for one row
  kelvin::Sigmoid gate_curve, candidate_curve, cell_curve;
  bool has_tanh;
  kelvin::blocks::Finish kept, admitted, emitted;
  int32_t cell_min, cell_max;
  void* work;  // the sums of both layers: 2 * 4 * units of int16
};

namespace kelvin::lstm {

// Saturates, and then clamps.
[[gnu::noinline]] inline void AddTo(int16_t* sums, const int16_t* terms, int count,
                                    int32_t low = INT16_MIN, int32_t high = INT16_MAX) {
  for (; count > 0; count -= blocks::kBlock / 2) {
    SIMD("vld.h.l.xx.m v0, %0, %1", : : "r"(sums), "r"(count));
    SIMD("vld.h.lp.xx.m v4, %0, %1", : "+r"(terms) : "r"(count));
    SIMD("vadds.h.vv.m v8, v0, v4; vmax.h.vx.m v12, v8, %0; vmin.h.vx.m v16, v12, %1", : : "r"(low),
         "r"(high));
    SIMD("vst.h.lp.xx.m v16, %0, %1", : "+r"(sums) : "r"(count));
  }
}

template <typename Out>
[[gnu::noinline]] void MultiplyEach(const int16_t* left, const int16_t* right, Out* output,
                                    int count, const blocks::Finish finish) {
  using namespace blocks;
  for (; count > 0; count -= kBlock) {
    Load<int16_t, kStoredLeft>(left, count);
    Load<int16_t, kStoredRight>(right, count);
    KELVIN_GROUP_VV("vmulw.w", kLeft, kStoredLeft, kStoredRight);
    KELVIN_GROUP_VV("vmulw.w", kLeft + 8, kStoredLeft + 4, kStoredRight + 4);
    Narrow<int16_t>(finish);
    if constexpr (sizeof(Out) == 1) {  // they are within its bounds, so keep the low bytes
      SIMD("vevn.b.vv v56, v56, v57; vevn.b.vv v57, v58, v59");
      SIMD("vevn.b.vv v58, v60, v61; vevn.b.vv v59, v62, v63");
    }
    Store(output, count);
  }
}

template <typename T>
inline void Step(const KelvinLstmArgs& args, const T* input, T* hidden, int16_t* cell) {
  const int units = args.units;
  int16_t* const admit = static_cast<int16_t*>(args.work);
  int16_t *const forget = admit + units, *const emit = forget + units;
  int16_t *const candidate = emit + units, *const spare = candidate + units;
  RunEngine(args.of_input, input, admit);
  RunEngine(args.of_hidden, hidden, spare);
  AddTo(admit, spare, 4 * units);
  blocks::Squash(args.gate_curve, admit, admit, 3 * units);
  if (args.has_tanh) blocks::Squash(args.candidate_curve, candidate, candidate, units);
  MultiplyEach(forget, cell, cell, units, args.kept);
  MultiplyEach(admit, candidate, spare, units, args.admitted);
  AddTo(cell, spare, units, args.cell_min, args.cell_max);
  blocks::Squash(args.cell_curve, cell, spare, units);
  MultiplyEach(emit, spare, hidden, units, args.emitted);
}

}  // namespace kelvin::lstm

template <typename T>
void KelvinLstm(const KelvinLstmArgs& args) {
  const int units = args.units, bytes = units * sizeof(T);
  const T* input = args.input->data<T>();
  uint8_t* output = args.output->mutable_data<uint8_t>();
  for (int sequence = 0; sequence < args.sequences; ++sequence) {
    for (int step = 0; step < args.steps; ++step) {
      for (int row = 0; row < args.rows; ++row, input += args.depth, output += bytes) {
        const int first = (sequence * args.rows + row) * units;
        T* const hidden = args.hidden->mutable_data<T>() + first;
        kelvin::lstm::Step(args, input, hidden, args.cell->mutable_data<int16_t>() + first);
        kelvin::moves::CopyRun(reinterpret_cast<const uint8_t*>(hidden), output, bytes);
      }
    }
  }
  kelvin::OrderMemory();
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_KELVIN_LSTM_H_
