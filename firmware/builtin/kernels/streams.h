// Operators that keep samples from one inference to the next.
#ifndef KBENCH_BUILTIN_KERNELS_STREAMS_H_
#define KBENCH_BUILTIN_KERNELS_STREAMS_H_

#include "builtin/quantized.h"
#include "builtin/tensor.h"

namespace kbench {

// Each of `rows` streams takes `pieces` pieces of `taken` samples. Whenever it then holds `given`
// samples, it gives them out and drops the first `dropped`.
struct SignalQueueArgs {
  const Tensor* input;
  const Tensor* output;
  const Tensor* valid;  // whether all of the output was written; null where it always is
  int rows, pieces;
  int taken, given, dropped;
  int zeros;    // that a stream holds at first
  int repeats;  // of its very first piece
  int capacity;
  void* state;  // for each row, a stream::Position and twice `capacity` samples
};

namespace stream {

struct Position {
  int32_t oldest;
  int32_t gained;  // samples, since the start
  int32_t has_begun;
};

// A ring is stored twice over, as TFLM's is, so that any run of it can be read in one piece.
template <typename T>
void Store(const T* samples, int count, T* ring, int at, int capacity) {
  const int unwrapped = count < capacity - at ? count : capacity - at;
  __builtin_memcpy(ring + at, samples, count * sizeof(T));
  __builtin_memcpy(ring + capacity + at, samples, unwrapped * sizeof(T));
  if (unwrapped < count)
    __builtin_memcpy(ring, samples + unwrapped, (count - unwrapped) * sizeof(T));
}

}  // namespace stream

// SignalFramer, SignalStacker and SignalDelay.
template <typename T>
void SignalQueue(const SignalQueueArgs& args) {
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  auto* position = static_cast<stream::Position*>(args.state);
  bool is_whole = true;
  for (int row = 0; row < args.rows; ++row) {
    T* const ring = reinterpret_cast<T*>(position + 1);
    for (int piece = 0; piece < args.pieces; ++piece, input += args.taken, output += args.given) {
      for (int copies = position->has_begun ? 1 : 1 + args.repeats; copies > 0; --copies) {
        const int end = (position->oldest + args.zeros + position->gained) % args.capacity;
        stream::Store(input, args.taken, ring, end, args.capacity);
        position->gained += args.taken;
      }
      position->has_begun = true;
      if (args.zeros + position->gained < args.given) {
        is_whole = false;
        continue;
      }
      __builtin_memcpy(output, ring + position->oldest, args.given * sizeof(T));
      position->oldest = (position->oldest + args.dropped) % args.capacity;
      position->gained -= args.dropped;
    }
    position = reinterpret_cast<stream::Position*>(ring + 2 * args.capacity);
  }
  if (args.valid) *args.valid->mutable_data<bool>() = is_whole;
}

struct SignalOverlapAddArgs {
  const Tensor* input;
  const Tensor* output;
  int rows, frames, length, step;
  void* sums;  // `length` for each row
};

template <typename T>
void SignalOverlapAdd(const SignalOverlapAddArgs& args) {
  const int length = args.length, step = args.step;
  const T* input = args.input->data<T>();
  T* output = args.output->mutable_data<T>();
  for (int row = 0; row < args.rows; ++row) {
    T* const sums = static_cast<T*>(args.sums) + row * length;
    for (int frame = 0; frame < args.frames; ++frame, input += length, output += step) {
      for (int i = 0; i < length; ++i) {
        if constexpr (__is_same(T, float)) {
          sums[i] += input[i];
        } else {
          sums[i] = Clamp<int32_t>(sums[i] + input[i], INT16_MIN, INT16_MAX);
        }
      }
      __builtin_memcpy(output, sums, step * sizeof(T));
      __builtin_memmove(sums, sums + step, (length - step) * sizeof(T));
      __builtin_memset(sums + length - step, 0, step * sizeof(T));
    }
  }
}

struct CircularBufferArgs {
  const Tensor* input;
  const Tensor* output;  // which holds the earlier inputs
};

// Whether the inference goes on from here is for the rendered Invoke to say.
template <typename T>
void CircularBuffer(const CircularBufferArgs& args) {
  const int* dims = args.output->dims;
  const int slot = dims[2] * dims[3], kept = (dims[1] - 1) * slot;
  T* history = args.output->mutable_data<T>();
  __builtin_memmove(history, history + slot, kept * sizeof(T));
  __builtin_memcpy(history + kept, args.input->data<T>(), slot * sizeof(T));
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_STREAMS_H_
