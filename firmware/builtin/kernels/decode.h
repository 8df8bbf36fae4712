// Expands packed tensors: int4, and the schemes of TFLM_DECODE and of COMPRESSION_METADATA.
// The preparers have checked that every code leads to a value.
#ifndef KBENCH_BUILTIN_KERNELS_DECODE_H_
#define KBENCH_BUILTIN_KERNELS_DECODE_H_

#include "builtin/tensor.h"

namespace kbench {

struct UnpackNibblesArgs {
  const Tensor* input;  // two to a byte, the first in the low half
  const Tensor* output;
};

template <typename T>
void UnpackNibbles(const UnpackNibblesArgs& args) {
  const int8_t* pairs = args.input->data<int8_t>();
  T* results = args.output->mutable_data<T>();
  const int size = args.output->size();
  const auto low = [](int8_t pair) { return static_cast<int8_t>(pair * 16) >> 4; };
  for (const T* end = results + (size & ~1); results != end; results += 2) {
    const int8_t pair = *pairs++;
    results[0] = low(pair);
    results[1] = pair >> 4;
  }
  if (size & 1) *results = low(*pairs);
}

// The output as [rounds, channels, run]: so many elements in a row belong to one channel.
struct ChannelRuns {
  int rounds, channels, run;
};

struct DecodeLookupArgs {
  const Tensor* codes;   // of `bits` each, from the top of each byte down
  const Tensor* values;  // a table for each channel, after `skipped` bytes
  const Tensor* output;
  int skipped;
  int bits;  // 1 to 7
  int table_length;
  ChannelRuns runs;
};

inline uint32_t CodeAt(const uint8_t* codes, uint32_t position, int bits) {
  const uint32_t first = position * bits, mask = (1u << bits) - 1;
  if (!(bits & (bits - 1))) return codes[first / 8] >> (8 - bits - first % 8) & mask;
  // Other widths may straddle two bytes.
  const uint32_t last = first + bits - 1;
  uint32_t found = codes[last / 8];
  if (first / 8 != last / 8) found |= codes[first / 8] << 8;
  return found >> (7 - last % 8) & mask;
}

// Looks up blocks of 16 narrow codes, and stores their bytes a word at a time.
template <int kBits>
[[gnu::noinline]] void LookUpBlocks(const uint8_t* codes, const uint8_t* table, int blocks,
                                    uint32_t* results) {
  for (; blocks > 0; --blocks) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half, codes += kBits) {
      uint32_t eight = 0;
#pragma GCC unroll 4
      for (int i = 0; i < kBits; ++i) eight = eight << 8 | codes[i];
      uint32_t words[2] = {};
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) {
        words[i / 4] |= uint32_t{table[eight >> (7 - i) * kBits & ((1 << kBits) - 1)]} << i % 4 * 8;
      }
      *results++ = words[0];
      *results++ = words[1];
    }
  }
}

template <int kBits>
inline void LookUpBytes(const DecodeLookupArgs& args) {
  constexpr uint32_t kBlock = kBits == 3 ? 32 : 16;  // whole words of codes
  const uint8_t* codes = args.codes->data<uint8_t>();
  const uint8_t* table = args.values->data<uint8_t>() + args.skipped;
  uint8_t* results = args.output->mutable_data<uint8_t>();
  uint32_t at = 0;
  for (int channel = 0; channel < args.runs.channels; ++channel, table += args.table_length) {
    const uint32_t end = at + args.runs.run;
    for (; at < end && at % kBlock; ++at) results[at] = table[CodeAt(codes, at, kBits)];
    if (const int blocks = (end - at) / kBlock) {
      auto* words = reinterpret_cast<uint32_t*>(results + at);
      LookUpBlocks<kBits>(codes + at / 8 * kBits, table, blocks * (kBlock / 16), words);
      at += blocks * kBlock;
    }
    for (; at < end; ++at) results[at] = table[CodeAt(codes, at, kBits)];
  }
}

template <typename T>
void DecodeLookup(const DecodeLookupArgs& args) {
  if (sizeof(T) == 1 && args.runs.rounds == 1) {
    if (args.bits == 2) return LookUpBytes<2>(args);
    if (args.bits == 3) return LookUpBytes<3>(args);
    if (args.bits == 4) return LookUpBytes<4>(args);
  }
  const uint8_t* codes = args.codes->data<uint8_t>();
  T* results = args.output->mutable_data<T>();
  uint32_t at = 0;
  for (int round = 0; round < args.runs.rounds; ++round) {
    const T* table = args.values->data<T>() + args.skipped / sizeof(T);
    if (args.runs.run == 1) {
      for (const uint32_t end = at + args.runs.channels; at < end; table += args.table_length) {
        *results++ = table[CodeAt(codes, at++, args.bits)];
      }
      continue;
    }
    for (int channel = 0; channel < args.runs.channels; ++channel, table += args.table_length) {
      for (int i = 0; i < args.runs.run; ++i) *results++ = table[CodeAt(codes, at++, args.bits)];
    }
  }
}

struct DecodePrunedArgs {
  const Tensor* kept;    // a bit for each element, from the top of each byte down
  const Tensor* values;  // of the elements that were kept, after `skipped` bytes
  const Tensor* output;
  int skipped;
  const int8_t* zero_points;  // what the others are, by channel
  ChannelRuns runs;
};

template <typename T>
void DecodePruned(const DecodePrunedArgs& args) {
  const uint8_t* kept = args.kept->data<uint8_t>();
  const T* values = args.values->data<T>() + args.skipped / sizeof(T);
  T* results = args.output->mutable_data<T>();
  const ChannelRuns runs = args.runs;
  uint32_t at = 0;
  const auto next = [&](T zero) {
    *results++ = kept[at / 8] >> (7 - at % 8) & 1 ? *values++ : zero;
    ++at;
  };
  for (int round = 0; round < runs.rounds; ++round) {
    if (runs.run == 1) {
      for (int channel = 0; channel < runs.channels; ++channel) next(args.zero_points[channel]);
      continue;
    }
    for (int channel = 0; channel < runs.channels; ++channel) {
      const T zero = args.zero_points[channel];
      for (int i = 0; i < runs.run; ++i) next(zero);
    }
  }
}

// An entry of the tables has a flag in its top bit, a count in the next four, and a value.
// With the flag, the value is an element, and the count is how many of the last bits were its code.
// Without it, count + 1 more bits choose from a table that lies `value` entries further on.
struct DecodeHuffmanArgs {
  const Tensor* codes;   // from the top of each byte down
  const Tensor* tables;  // after `skipped` bytes
  const Tensor* output;
  int skipped;
  int first_bits;  // so many choose from the first table
  int last_byte;   // of the codes; looking ahead stops there
};

template <typename T, typename Entry>
void DecodeHuffman(const DecodeHuffmanArgs& args) {
  constexpr int kValueBits = 8 * sizeof(Entry) - 5;
  const uint8_t* codes = args.codes->data<uint8_t>();
  const uint8_t* const last = codes + args.last_byte;
  const Entry* const tables = args.tables->data<Entry>() + args.skipped / sizeof(Entry);
  T* results = args.output->mutable_data<T>();
  uint32_t window = 0;
  int held = 0;
  for (const T* end = results + args.output->size(); results != end; ++results) {
    const Entry* entry = tables;
    for (int bits = args.first_bits;;) {
      for (; held < bits; held += 8, codes += codes != last) window = window << 8 | *codes;
      entry += window >> (held - bits) & ((1u << bits) - 1);
      const int count = *entry >> kValueBits & 15;
      if (*entry >> (kValueBits + 4)) {
        held -= count < bits ? count : bits;
        break;
      }
      held -= bits;
      bits = count + 1;
      entry += *entry & ((1u << kValueBits) - 1);
    }
    *results = static_cast<T>(*entry);
  }
}

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_DECODE_H_
