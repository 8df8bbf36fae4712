// What the rendered model.cc tells the tflm runtime about its model.
#ifndef KBENCH_TFLM_MODEL_H_
#define KBENCH_TFLM_MODEL_H_

#include "tensorflow/lite/micro/micro_op_resolver.h"

// The .tflite file in data.S, aligned to 16 bytes. Unless some are packed, it is all the weights.
#ifndef KBENCH_MODEL
#define KBENCH_MODEL kbench_weights
#endif
extern "C" const uint8_t KBENCH_MODEL[];

namespace kbench {

extern const int kResourceVariables;

// A resolver with exactly the model's operators, or null after logging the one that is missing.
const tflite::MicroOpResolver* ResolveOperators();

}  // namespace kbench

#endif  // KBENCH_TFLM_MODEL_H_
