// Digests of tensors, which the host compares with those of Google's interpreter.
#ifndef KBENCH_BENCH_CHECKER_H_
#define KBENCH_BENCH_CHECKER_H_

#include "bench/runtime.h"
#include "platform/linked_last.h"

namespace kbench {

// A sum that changes little when floats differ only in their last bits, as a float's own bits.
uint32_t Magnitude(const void* floats, size_t bytes);

struct Watch {
  uint32_t op;  // the operator of the main subgraph that writes the tensor
  int tensor;
  uint32_t bytes;
  uint32_t (*magnitude)(const void*, size_t);  // null for integers
};

struct Output {
  int tensor;
  uint32_t bytes;
  uint32_t printed_bytes;
  uint32_t (*magnitude)(const void*, size_t);
};

struct Digest {
  uint32_t crc;
  uint32_t magnitude;
};

// Digests each watched tensor as its operator ends, before the arena can reuse it. It also prints
// each operator's number as it begins, so that a run that hangs shows where.
class Checker final : public Observer {
 public:
  // `watches` is ordered by operator, and `digests` has room for as many.
  constexpr Checker(const Watch* watches, Digest* digests, uint32_t count)
      : watches_(watches), digests_(digests), count_(count) {}

  void Begin(const char* tag) override;
  void End() override;

  // The time that the checker took, which is no part of the inference.
  uint64_t paused() const { return paused_; }

  void Print() const;

 private:
  const Watch* const watches_;
  Digest* const digests_;
  const uint32_t count_;
  uint32_t done_ = 0;
  uint32_t op_ = 0;
  uint32_t depth_ = 0;
  uint64_t paused_ = 0;
};

// Adds the checksum of some bytes to a checksum of such checksums.
uint32_t Chained(uint32_t chain, const void* data, uint32_t bytes);

// memset, which a small image need not have, and whose library version may be large.
void Fill(void* data, uint8_t byte, uint32_t bytes);

// memcpy, by words where it can. The library's may store a byte at a time.
// Only with KBENCH_BY_WORDS.
void Copy(void* to, const void* from, size_t bytes);

void PrintOutput(const Output& output);

}  // namespace kbench

#endif  // KBENCH_BENCH_CHECKER_H_
