// TFLite_Detection_PostProcess: places boxes by their anchors, and keeps the best that stand apart.
#ifndef KBENCH_BUILTIN_KERNELS_DETECTION_H_
#define KBENCH_BUILTIN_KERNELS_DETECTION_H_

#include "builtin/kernels/ranking.h"
#include "builtin/tensor.h"

namespace kbench {

struct DetectionArgs {
  const Tensor* offsets;  // 1 x boxes x at least 4: y, x, and the logarithms of height and width
  const Tensor* scores;   // 1 x boxes x classes, which may follow a column for the background
  const Tensor* anchors;  // boxes x 4: y, x, height and width
  const Tensor* found_boxes;
  const Tensor* found_classes;
  const Tensor* found_scores;
  const Tensor* found_count;
  float divisors[4];  // of the offsets
  int classes;
  int most;       // boxes in all
  int most_each;  // boxes for a class, or in fast suppression classes for a box
  float least_score;
  float most_overlap;
  // Working space, with an element for each box.
  void* boxes;       // a detection::Box
  void* box_scores;  // a float
  void* order;       // an int
  void* spare;       // an int
  void* ranks;       // ints, for ranking::Best
  void* leaders;     // in regular suppression, two lists of detection::Find
  void* leader_scores;
};

namespace detection {

struct Box {
  float low[2], high[2];  // y and x
  float Area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
};

struct Find {
  int box, label;
};

// In double, as TFLM does it, which is most of the operator's cost on a core without doubles.
inline void Place(const DetectionArgs& args) {
  for (int i = 0; i < args.offsets->dims[1]; ++i) {
    const float* offset = args.offsets->data<float>() + i * args.offsets->dims[2];
    const float* anchor = args.anchors->data<float>() + i * 4;
    Box& box = static_cast<Box*>(args.boxes)[i];
    for (int axis = 0; axis < 2; ++axis) {
      const double extent = anchor[axis + 2];
      const float centre = double{offset[axis]} / args.divisors[axis] * extent + anchor[axis];
      const double growth = __builtin_exp(double{offset[axis + 2]} / args.divisors[axis + 2]);
      const float reach = 0.5 * growth * extent;
      box.low[axis] = centre - reach;
      box.high[axis] = centre + reach;
    }
  }
}

// The area that two boxes share, over the area that they cover.
inline float Overlap(const Box& a, const Box& b) {
  const float area_a = a.Area(), area_b = b.Area();
  if (area_a <= 0 || area_b <= 0) return 0;
  float sides[2];
  for (int axis = 0; axis < 2; ++axis) {
    const float low = a.low[axis] < b.low[axis] ? b.low[axis] : a.low[axis];
    const float high = b.high[axis] < a.high[axis] ? b.high[axis] : a.high[axis];
    sides[axis] = high - low < 0 ? 0 : high - low;
  }
  const float shared = sides[0] * sides[1];
  return shared / (area_a + area_b - shared);
}

// Begins `args.order` with the boxes that no better one overlaps, and gives their number.
// An empty box is an error in TFLM; here nothing is then found.
inline int Suppress(const DetectionArgs& args, int most) {
  const Box* boxes = static_cast<const Box*>(args.boxes);
  const float* scores = static_cast<const float*>(args.box_scores);
  int* const order = static_cast<int*>(args.order);
  int count = 0;
  for (int i = 0; i < args.offsets->dims[1]; ++i) {
    if (boxes[i].low[0] >= boxes[i].high[0] || boxes[i].low[1] >= boxes[i].high[1]) return 0;
    if (scores[i] >= args.least_score) order[count++] = i;
  }
  ranking::Sort(scores, order, count, static_cast<int*>(args.spare));
  int kept = 0;
  while (kept < count && kept < most) {
    const Box& winner = boxes[order[kept++]];
    int left = kept;
    for (int i = kept; i < count; ++i) {
      if (!(Overlap(winner, boxes[order[i]]) > args.most_overlap)) order[left++] = order[i];
    }
    count = left;
  }
  return kept;
}

inline const float* ScoresOf(const DetectionArgs& args, int box) {
  return args.scores->data<float>() + (box + 1) * args.scores->dims[2] - args.classes;
}

// Converters often leave the outputs without shapes, so what has no room is dropped.
inline void Put(const Tensor* output, int64_t at, float value) {
  if (at < output->size()) output->mutable_data<float>()[at] = value;
}

inline void Report(const DetectionArgs& args, int64_t row, const Box& box, int label, float score) {
  for (int axis = 0; axis < 2; ++axis) {
    Put(args.found_boxes, 4 * row + axis, box.low[axis]);
    Put(args.found_boxes, 4 * row + 2 + axis, box.high[axis]);
  }
  Put(args.found_classes, row, label);
  Put(args.found_scores, row, score);
}

}  // namespace detection

// Suppresses once, by each box's best class. Rows past the last detection are not written.
template <typename T>
void FastDetection(const DetectionArgs& args) {
  using namespace detection;
  Place(args);
  int* const ranks = static_cast<int*>(args.ranks);
  for (int box = 0; box < args.offsets->dims[1]; ++box) {
    int* const labels = ranks + box * args.most_each;  // the next box's overwrite the unwanted
    ranking::Best(ScoresOf(args, box), args.classes, args.most_each, labels);
    static_cast<T*>(args.box_scores)[box] = ScoresOf(args, box)[labels[0]];
  }
  const int count = Suppress(args, args.most) * args.most_each;
  for (int i = 0; i < count; ++i) {
    const int box = static_cast<int*>(args.order)[i / args.most_each], rank = i % args.most_each;
    const int label = ranks[box * args.most_each + rank];
    // With several classes for a box, TFLM leaves gaps between the rows.
    Report(args, int64_t{i} * args.most_each + rank, static_cast<Box*>(args.boxes)[box], label,
           ScoresOf(args, box)[label]);
  }
  Put(args.found_count, 0, count);
}

// Suppresses within each class, and keeps the best of all so far.
template <typename T>
void RegularDetection(const DetectionArgs& args) {
  using namespace detection;
  Place(args);
  T* const box_scores = static_cast<T*>(args.box_scores);
  T* const scores = static_cast<T*>(args.leader_scores);
  int* const ranks = static_cast<int*>(args.ranks);
  Find* const leaders = static_cast<Find*>(args.leaders);
  Find* const rivals = leaders + args.most;
  int count = 0;
  for (int label = 0; label < args.classes; ++label) {
    for (int box = 0; box < args.offsets->dims[1]; ++box) {
      box_scores[box] = ScoresOf(args, box)[label];
    }
    const int all = count + Suppress(args, args.most_each);
    for (int i = 0; i < all; ++i) {
      rivals[i] = i < count ? leaders[i] : Find{static_cast<int*>(args.order)[i - count], label};
      scores[i] = ScoresOf(args, rivals[i].box)[rivals[i].label];
    }
    count = all < args.most ? all : args.most;
    ranking::Best(scores, all, count, ranks);
    for (int i = 0; i < count; ++i) leaders[i] = rivals[ranks[i]];
  }
  for (int i = 0; i < count; ++i) {
    const auto [box, label] = leaders[i];
    Report(args, i, static_cast<Box*>(args.boxes)[box], label, ScoresOf(args, box)[label]);
  }
  for (int i = count; i < args.most; ++i) Report(args, i, {}, 0, 0);
  Put(args.found_count, 0, count);
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_DETECTION_H_
