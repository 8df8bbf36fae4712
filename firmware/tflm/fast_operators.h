// What the rendered operators.cc tells the resolver. Neither needs TFLM's headers.
#ifndef KBENCH_TFLM_FAST_OPERATORS_H_
#define KBENCH_TFLM_FAST_OPERATORS_H_

#include <stdint.h>

namespace kbench::tflm {

// What TFLM has given one operator.
struct Places {
  void** const* tensors;  // where TFLM keeps the address of each input, and then of each output
  uint8_t* scratch;
  uint8_t* state;
  void* variable;
};

enum class VariableUse : uint8_t { kNone, kReads, kAssigns };

struct Operator {
  int32_t builtin_code;
  void (*run)(const Places&);    // null if it is left to TFLM
  bool (*takes)(const Places&);  // asks the user's kernels, if there are any
  uint32_t scratch_bytes;
  uint32_t state_bytes;
  VariableUse variable;
};

// A .tflite file that the operators were made for.
struct ModelFile {
  uint32_t bytes;
  uint32_t checksum;
  const uint32_t* inputs_at;  // for each operator, the offset of its list of inputs
};

// Every operator of the types that have a registration here, in the order of the model.
struct Operators {
  const char* model_name;
  const Operator* operators;
  uint32_t count;
  const ModelFile* files;
  uint32_t file_count;
};

}  // namespace kbench::tflm

#endif  // KBENCH_TFLM_FAST_OPERATORS_H_
