// What the rendered model.cc tells the tflm runtime about its model.
#ifndef KBENCH_TFLM_MODEL_H_
#define KBENCH_TFLM_MODEL_H_

#include "tensorflow/lite/micro/micro_op_resolver.h"

namespace kbench {

extern const int kResourceVariables;

// A resolver with exactly the model's operators, or null after logging the one that is missing.
const tflite::MicroOpResolver* ResolveOperators();

}  // namespace kbench

#endif  // KBENCH_TFLM_MODEL_H_
