// Resource variables. Handles are resolved at build time, so VAR_HANDLE has nothing left to do.
#ifndef KBENCH_BUILTIN_KERNELS_VARIABLES_H_
#define KBENCH_BUILTIN_KERNELS_VARIABLES_H_

#include "builtin/graph.h"
#include "builtin/tensor.h"

namespace kbench {

struct CallOnceArgs {
  const Graph* graph;
  void* done;
};

template <typename Flag>
void CallOnce(const CallOnceArgs& args) {
  Flag& done = *static_cast<Flag*>(args.done);
  if (done) return;
  Run(*args.graph);
  done = true;
}

struct VarHandleArgs {};

template <typename = void>
void VarHandle(const VarHandleArgs&) {}

struct VariableArgs {
  void* variable;
  const Tensor* value;
};

template <typename T>
void ReadVariable(const VariableArgs& args) {
  __builtin_memcpy(args.value->mutable_data<T>(), args.variable, args.value->size() * sizeof(T));
}

template <typename T>
void AssignVariable(const VariableArgs& args) {
  __builtin_memcpy(args.variable, args.value->data<T>(), args.value->size() * sizeof(T));
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_VARIABLES_H_
