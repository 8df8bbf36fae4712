// Orders indices by their scores, best first. Of equal scores, the lower index comes first.
#ifndef KBENCH_BUILTIN_KERNELS_RANKING_H_
#define KBENCH_BUILTIN_KERNELS_RANKING_H_

namespace kbench {
namespace ranking {

inline bool Beats(const float* scores, int a, int b) {
  return scores[a] > scores[b] || (!(scores[a] < scores[b]) && a < b);
}

// Restores a heap that has the worst at its root, below `parent`.
inline void Sink(const float* scores, int* heap, int size, int parent) {
  for (int child; (child = 2 * parent + 1) < size; parent = child) {
    if (child + 1 < size && Beats(scores, heap[child], heap[child + 1])) ++child;
    if (!Beats(scores, heap[parent], heap[child])) return;
    const int better = heap[parent];
    heap[parent] = heap[child];
    heap[child] = better;
  }
}

// Begins `order`, which has room for `count`, with the `wanted` best of that many scores.
inline void Best(const float* scores, int count, int wanted, int* order) {
  for (int i = 0; i < count; ++i) order[i] = i;
  if (!wanted) return;
  for (int i = wanted / 2 - 1; i >= 0; --i) Sink(scores, order, wanted, i);
  for (int i = wanted; i < count; ++i) {
    if (!Beats(scores, order[i], order[0])) continue;
    order[0] = order[i];
    Sink(scores, order, wanted, 0);
  }
  for (int size = wanted - 1; size > 0; --size) {
    const int worst = order[0];
    order[0] = order[size];
    order[size] = worst;
    Sink(scores, order, size, 0);
  }
}

// Sorts rising indices by merging. `spare` has room for as many.
inline void Sort(const float* scores, int* order, int count, int* spare) {
  if (count < 2) return;
  const int half = count / 2;
  Sort(scores, order, half, spare);
  Sort(scores, order + half, count - half, spare);
  for (int i = 0, a = 0, b = half; i < count; ++i) {
    const bool takes_second = a == half || (b < count && scores[order[b]] > scores[order[a]]);
    spare[i] = order[takes_second ? b++ : a++];
  }
  __builtin_memcpy(order, spare, count * sizeof *order);
}

}  // namespace ranking

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RANKING_H_
