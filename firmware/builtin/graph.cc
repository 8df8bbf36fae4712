#include "builtin/graph.h"

#include "bench/runtime.h"

namespace kbench {
namespace {

Observer* g_observer;

[[gnu::noinline]] void RunNode(const Node& node) {
  Observer* const observer = g_observer;
  if (!observer) return node.run();
  observer->Begin(node.tag);
  node.run();
  observer->End();
}

}  // namespace

void Run(const Graph& graph) {
  for (int i = 0; i < graph.count; ++i) RunNode(graph.nodes[i]);
}

void runtime::Observe(Observer* observer) { g_observer = observer; }

Observer* runtime::CurrentObserver() { return g_observer; }

void runtime::EmptyOperator() {
  static constexpr Node kEmpty = {"", [] {}};
  RunNode(kEmpty);
}

}  // namespace kbench
