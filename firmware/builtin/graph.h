// A subgraph as the builtin runtime holds it: a list of prepared calls.
#ifndef KBENCH_BUILTIN_GRAPH_H_
#define KBENCH_BUILTIN_GRAPH_H_

namespace kbench {

struct Node {
  const char* tag;
  void (*run)();
};

struct Graph {
  const Node* nodes;
  int count;
};

// Runs the nodes in order, and tells the runtime's observer of each.
void Run(const Graph& graph);

}  // namespace kbench

#endif  // KBENCH_BUILTIN_GRAPH_H_
