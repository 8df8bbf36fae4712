#include "trace/call_stack.h"

#include <inttypes.h>

void CallStack::Touch() {
  if (!nodes_[node_].cycles && !nodes_[node_].entries) touched_.Push(node_);
}

void CallStack::Charge(Time now) {
  if (now == since_) return;
  Touch();
  nodes_[node_].cycles += now - since_;
  since_ = now;
}

void CallStack::Call(uint32_t return_address, Time now) {
  Charge(now);
  if (frames_.size() < kMaxFrames) frames_.Push({return_address, node_});
  function_ = kCalling;
  ++calls_;
}

void CallStack::JumpTo(uint32_t address, Time now) {
  for (uint32_t depth = frames_.size(); depth--;) {
    if (frames_[depth].return_address != address) continue;
    Charge(now);
    node_ = frames_[depth].node;
    function_ = nodes_[node_].function;
    return frames_.Truncate(depth);
  }
}

void CallStack::Enter(uint32_t function, Time now) {
  Charge(now);
  const bool descends = function_ == kCalling && nodes_[node_].depth < kMaxDepth;
  const uint32_t parent = descends ? node_ : nodes_[node_].parent;
  uint32_t from =
      tells_calls_apart_ && frames_.size() ? frames_[frames_.size() - 1].return_address : 0;
  // Recursion from two places would double the tree at each level.
  for (uint32_t outer = parent; from && outer; outer = nodes_[outer].parent) {
    if (nodes_[outer].function == function) from = 0;
  }
  node_ = nodes_[parent].first_child;
  while (node_ && (nodes_[node_].function != function || nodes_[node_].return_address != from))
    node_ = nodes_[node_].next_sibling;
  if (!node_) {
    node_ = nodes_.size();
    nodes_.Push(
        {function, parent, 0, nodes_[parent].first_child, nodes_[parent].depth + 1, 0, 0, from});
    nodes_[parent].first_child = node_;
  }
  function_ = function;
  Touch();
  ++nodes_[node_].entries;
}

void CallStack::Write(FILE* file, const char* key, uint64_t count, uint32_t node) const {
  if (!count) return;
  fprintf(file, "%s %" PRIu64, key, count);
  for (; node; node = nodes_[node].parent) fprintf(file, " %" PRIu32, nodes_[node].function);
  fputc('\n', file);
}

void CallStack::WriteCalls(FILE* file, uint32_t node) const {
  fputs("path", file);
  for (; node; node = nodes_[node].parent)
    fprintf(file, " %" PRIu32 " %" PRIu32, nodes_[node].function, nodes_[node].return_address);
  fputc('\n', file);
}

void CallStack::Flush(FILE* file, Time now, bool with_calls) {
  Charge(now);
  for (const uint32_t node : touched_) {
    Write(file, "stack", nodes_[node].cycles, node);
    if (with_calls) Write(file, "calls", nodes_[node].entries, node);
    nodes_[node].cycles = nodes_[node].entries = 0;
  }
  touched_.Truncate(0);
}
