// IF and WHILE. Each subgraph has its own tensors, so values are copied in and out, as in TFLM.
#ifndef KBENCH_BUILTIN_KERNELS_CONTROL_FLOW_H_
#define KBENCH_BUILTIN_KERNELS_CONTROL_FLOW_H_

#include "builtin/graph.h"
#include "builtin/stop.h"
#include "builtin/tensor.h"

namespace kbench {

// Tensors that are handed on together, and the size of each.
struct Bundle {
  const Tensor* const* tensors;
  const int32_t* bytes;
  int count;
};

struct Subroutine {
  const Graph* graph;
  Bundle inputs;
  Bundle outputs;
};

inline void HandOver(const Bundle& from, const Bundle& to) {
  for (int i = 0; i < to.count; ++i) {
    if (to.bytes[i] == 0) continue;  // such as a variable's handle
    __builtin_memcpy(to.tensors[i]->mutable_data<void>(), from.tensors[i]->bytes, to.bytes[i]);
  }
}

struct IfArgs {
  const Tensor* condition;
  Bundle inputs;
  Bundle outputs;
  Subroutine then_branch;
  Subroutine else_branch;
};

template <typename Flag>
void If(const IfArgs& args) {
  const Subroutine& branch = *args.condition->data<Flag>() ? args.then_branch : args.else_branch;
  HandOver(args.inputs, branch.inputs);
  Run(*branch.graph);
  HandOver(branch.outputs, args.outputs);
}

struct WhileArgs {
  Bundle inputs;
  Bundle outputs;  // they hold the loop's values between turns
  Subroutine condition;
  Subroutine body;
};

constexpr int kMaxTurns = 100'000;

template <typename Flag>
void While(const WhileArgs& args) {
  HandOver(args.inputs, args.outputs);
  for (int turns = 0;; ++turns) {
    HandOver(args.outputs, args.condition.inputs);
    Run(*args.condition.graph);
    if (!*args.condition.outputs.tensors[0]->data<Flag>()) return;
    if (turns == kMaxTurns) Stop("turns 100000");
    HandOver(args.outputs, args.body.inputs);
    Run(*args.body.graph);
    HandOver(args.body.outputs, args.outputs);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_CONTROL_FLOW_H_
