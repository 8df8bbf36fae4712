// A shadow of the program's call stack, and the cycles spent at each place in its call tree.
#ifndef KBENCH_SIM_TRACE_CALL_STACK_H_
#define KBENCH_SIM_TRACE_CALL_STACK_H_

#include <stdio.h>

#include "engine/cycles.h"
#include "engine/list.h"

// A function is known by its address. No function has this one.
constexpr uint32_t kNoFunction = 1;

class CallStack {
 public:
  // With `tells_calls_apart`, each call instruction has its own place in the tree.
  explicit CallStack(bool tells_calls_apart) : tells_calls_apart_(tells_calls_apart) {
    nodes_.Push({kNoFunction, 0, 0, 0, 0, 0, 0, 0});
  }

  uint32_t node() const { return node_; }
  void WriteCalls(FILE* file, uint32_t node) const;  // a `path` line

  bool IsIn(uint32_t function) const { return function_ == function; }
  uint32_t caller() const { return nodes_[nodes_[node_].parent].function; }
  uint64_t calls() const { return calls_; }

  // Each takes the time up to which the function that is left has run.
  void Call(uint32_t return_address, Time now);
  void JumpTo(uint32_t address, Time now);  // a return, if a call is waiting for that address
  void Enter(uint32_t function, Time now);  // without a Call, it takes the place of the last one

  // Writes a `stack` line for each place that has run since the last time.
  void Flush(FILE* file, Time now, bool with_calls);

  void Start(Time now) { since_ = now; }

 private:
  struct Node {
    uint32_t function, parent, first_child, next_sibling;  // node 0 is the root, and means none
    uint32_t depth;
    Time cycles;
    uint64_t entries;
    uint32_t return_address;  // or 0, if it stands for any call
  };
  struct Frame {
    uint32_t return_address, node;
  };
  static constexpr uint32_t kCalling = 3;  // no function either

  // A deeper function takes its caller's place, so that calls which never return cannot make the
  // tree, and the time to write it, grow without bound.
  static constexpr uint32_t kMaxDepth = 256, kMaxFrames = 1 << 20;

  void Touch();
  void Charge(Time now);
  void Write(FILE* file, const char* key, uint64_t count, uint32_t node) const;

  const bool tells_calls_apart_;
  List<Node> nodes_;
  List<Frame> frames_;
  List<uint32_t> touched_;
  uint32_t node_ = 0, function_ = kCalling;
  uint64_t calls_ = 0;
  Time since_ = 0;
};

#endif  // KBENCH_SIM_TRACE_CALL_STACK_H_
