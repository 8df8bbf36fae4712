// The order in which the fast LSTMs take their input: one row of the batch at a time.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_LSTM_ROWS_H_
#define KBENCH_BUILTIN_KERNELS_RVV_LSTM_ROWS_H_

#include "builtin/tensor.h"

namespace kbench {

// Calls advance(input, hidden, cell, output) for each row at each step.
template <typename T, typename Cell, typename Args, typename Advance>
inline void ForEachLstmRow(const Args& args, Advance advance) {
  const T* input = args.input->template data<T>();
  T* output = args.output->template mutable_data<T>();
  for (int sequence = 0; sequence < args.sequences; ++sequence) {
    for (int step = 0; step < args.steps; ++step) {
      for (int row = 0; row < args.rows; ++row, input += args.depth, output += args.units) {
        const int state = (sequence * args.rows + row) * args.units;
        advance(input, args.hidden->template mutable_data<T>() + state,
                args.cell->template mutable_data<Cell>() + state, output);
      }
    }
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_LSTM_ROWS_H_
