#include "engine/memo.h"

Edge& Memo::EdgeOf(const Node& from, const Path& path, Words& more) {
  const uint32_t more_size = more.size();
  more.Push(reinterpret_cast<uintptr_t>(&from));
  more.Push(path.signatures);
  more.Push(path.ending);
  more.Push(path.next_pc);
  auto& entry = edges_.At(more.begin(), more.size());
  more.Truncate(more_size);
  Edge& edge = entry.value;
  edge.path = path;
  edge.more = entry.key();
  edge.more_size = more_size;
  return edge;
}

Node& Memo::NodeOf(const State& state, const Block& block) {
  const uint64_t key[] = {reinterpret_cast<uintptr_t>(&state), block.pc};
  Node& node = nodes_.At(key, 2).value;
  if (!node.block) {
    node.state = &state;
    node.block = &block;
    // A block's signatures leave the top bit clear, so no run matches these.
    for (Edge& edge : node.recent) edge.path.signatures = ~uint64_t{0};
  }
  return node;
}

void Memo::Clear() {
  states_.Clear();
  blocks_.Clear();
  nodes_.Clear();
  edges_.Clear();
  arena_.Clear();
}
