// What the block loop remembers: a graph whose nodes are a timing state and the block that runs
// next, and whose edges are the ways in which that block has run.
#ifndef KBENCH_SIM_ENGINE_MEMO_H_
#define KBENCH_SIM_ENGINE_MEMO_H_

#include "engine/block.h"
#include "engine/cycles.h"
#include "engine/table.h"

struct Node;
struct Tally;

// All that tells one run of a block from another, unless Sign adds words.
struct Path {
  uint64_t signatures;  // of its fetches, accesses and branch, the last in the lowest bits
  uint64_t ending;      // whether its branch was taken, or its rare instruction's signature
  uint32_t next_pc;

  bool operator==(const Path&) const = default;
};

struct Edge {
  Path path;
  Node* to;
  Action* actions;  // of `to`'s block
  Time cycles;
  int64_t instructions;
  Tally* tally;          // if the run is traced
  const uint64_t* more;  // the words that Sign added
  uint32_t more_size;

  bool Is(const Path& other, const Words& words) const {
    if (path != other || more_size != words.size()) return false;
    uint64_t difference = 0;
    for (uint32_t i = 0; i < more_size; ++i) difference |= more[i] ^ words[i];
    return !difference;
  }
};

using State = Table<uint32_t>::Entry;  // its key is what StateVisitor saved

struct Node {
  // Copies of the edges that were taken last. A branch has one for each way.
  Edge recent[2];
  const State* state;
  const Block* block;
};

class Memo {
 public:
  Arena& arena() { return arena_; }

  const State& StateOf(const Words& words) { return states_.At(words.begin(), words.size()); }

  // A new block has no actions, and a new edge leads nowhere, until the caller fills them in.
  Block& BlockAt(uint64_t pc) { return blocks_.At(&pc, 1).value; }
  Edge& EdgeOf(const Node& from, const Path& path, Words& more);

  Node& NodeOf(const State& state, const Block& block);

  void Clear();

 private:
  Arena arena_;
  Table<uint32_t> states_{arena_};
  Table<Block> blocks_{arena_};
  Table<Node> nodes_{arena_};
  Table<Edge> edges_{arena_};
};

#endif  // KBENCH_SIM_ENGINE_MEMO_H_
