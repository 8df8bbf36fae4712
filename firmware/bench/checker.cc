#include "bench/checker.h"

#include "bench/crc.h"
#include "bench/log.h"
#include "platform/platform.h"

namespace kbench {
namespace {

constexpr uint32_t kOperatorsPerLine = 16;
constexpr uint32_t kDigestsPerLine = 6;

template <typename Spec>
Digest TakeDigest(const Spec& spec) {
  const void* data = runtime::TensorData(spec.tensor);
  return {Crc32(0, data, spec.bytes), spec.magnitude ? spec.magnitude(data, spec.bytes) : 0};
}

[[gnu::noinline]] KBENCH_LINKED_LAST void PrintDigest(const Digest& digest, bool with_magnitude) {
  log::Char(' ');
  log::Hex(digest.crc);
  if (!with_magnitude) return;
  log::Char('/');
  log::Hex(digest.magnitude);
}

}  // namespace

// The weights make the sum notice values that have changed places or signs.
uint32_t Magnitude(const void* floats, size_t bytes) {
  float sum = 0;
  for (size_t i = 0; i < bytes / sizeof(float); ++i) {
    const float value = static_cast<const float*>(floats)[i];
    sum += __builtin_fabsf(value) * static_cast<float>(i % 7 + (value < 0 ? 2 : 1));
  }
  uint32_t bits;
  __builtin_memcpy(&bits, &sum, sizeof(bits));
  return bits;
}

void Checker::Begin(const char*) {
  if (depth_++) return;
  const uint64_t start = ReadCycles();
  if (op_ % kOperatorsPerLine == 0) log::Key("operator ");
  log::Decimal(op_);
  log::Char(' ');
  paused_ += ReadCycles() - start;
}

void Checker::End() {
  if (--depth_) return;
  const uint64_t start = ReadCycles();
  for (; done_ < count_ && watches_[done_].op == op_; ++done_) {
    digests_[done_] = TakeDigest(watches_[done_]);
  }
  ++op_;
  paused_ += ReadCycles() - start;
}

void Checker::Print() const {
  log::Number("operators", op_);
  for (uint32_t i = 0; i < done_; ++i) {
    if (i % kDigestsPerLine == 0) log::Key("digests");
    PrintDigest(digests_[i], watches_[i].magnitude);
  }
}

KBENCH_LINKED_LAST uint32_t Chained(uint32_t chain, const void* data, uint32_t bytes) {
  const uint32_t crc = Crc32(0, data, bytes);
  return Crc32(chain, &crc, sizeof(crc));
}

KBENCH_LINKED_LAST void Fill(void* data, uint8_t byte, uint32_t bytes) {
  using Word [[gnu::may_alias]] = uint32_t;
  auto* at = static_cast<volatile uint8_t*>(data);
  const volatile uint8_t* const end = at + bytes;
  if (reinterpret_cast<uintptr_t>(at) % sizeof(Word) == 0) {
    const volatile uint8_t* const words_end = end - bytes % sizeof(Word);
    const Word word = byte * 0x01010101u;
    for (; at != words_end; at += sizeof(Word)) *reinterpret_cast<volatile Word*>(at) = word;
  }
  for (; at != end; ++at) *at = byte;
}

#ifdef KBENCH_BY_WORDS
// memcpy has the end, so that the clock starts after the same instructions as if it had it all.
KBENCH_LINKED_LAST void Copy(void* to, const void* from, size_t bytes) {
  using Word [[gnu::may_alias]] = uint32_t;
  constexpr size_t kBlock = 4 * sizeof(Word), kEnd = 32;
  if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % sizeof(Word) == 0) {
    auto* target = static_cast<Word*>(to);
    const auto* source = static_cast<const Word*>(from);
    for (; bytes >= kBlock + kEnd; bytes -= kBlock, source += 4, target += 4) {
      Word a = source[0], b = source[1], c = source[2], d = source[3];
      asm("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));  // or the compiler may see a memcpy in this
      target[0] = a, target[1] = b, target[2] = c, target[3] = d;
    }
    to = target, from = source;
  }
  __builtin_memcpy(to, from, bytes);
}
#endif

KBENCH_LINKED_LAST void PrintOutput(const Output& output) {
  log::Key("output");
  PrintDigest(TakeDigest(output), output.magnitude);
  const uint8_t* data = static_cast<const uint8_t*>(runtime::TensorData(output.tensor));
  for (uint32_t i = 0; i < output.printed_bytes; i += log::kMostHexBytes) {
    const uint32_t left = output.printed_bytes - i;
    log::Key("data ");
    log::HexBytes(data + i, left < log::kMostHexBytes ? left : log::kMostHexBytes);
  }
  log::EndLine();
}

}  // namespace kbench
