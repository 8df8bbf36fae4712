// BasicClassifier: picks some classes' scores, and says which of them reach their thresholds.
#ifndef KBENCH_BUILTIN_KERNELS_CLASSIFIER_H_
#define KBENCH_BUILTIN_KERNELS_CLASSIFIER_H_

#include "builtin/tensor.h"

namespace kbench {

struct BasicClassifierArgs {
  const Tensor* scores;
  const Tensor* classes;
  const Tensor* thresholds;
  const Tensor* reached;
  const Tensor* picked;
};

template <typename T>
void BasicClassifier(const BasicClassifierArgs& args) {
  const uint32_t known = args.scores->size();
  const uint32_t* classes = args.classes->data<uint32_t>();
  const T *scores = args.scores->data<T>(), *thresholds = args.thresholds->data<T>();
  bool* reached = args.reached->mutable_data<bool>();
  T* picked = args.picked->mutable_data<T>();
  // TFLM too stops at a class that the scores do not have.
  for (int i = 0, count = args.classes->dims[0]; i < count && classes[i] < known; ++i) {
    picked[i] = scores[classes[i]];
    reached[i] = picked[i] >= thresholds[i];
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_CLASSIFIER_H_
