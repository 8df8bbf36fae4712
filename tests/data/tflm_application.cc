// An application with its own start-up code, which takes two exports for TFLM. `first` and `second`
// have the same shapes and other weights. It leaves an Outcome for each trial in `outcomes`.
#include <stdarg.h>
#include <string.h>

#include <new>

#include "first.h"
#include "second.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

#define MODEL(name, path, skew)                                                        \
  asm(".pushsection .rodata; .balign 16; .space " #skew "; " #name ": .incbin \"" path \
      "\"; " #name "_end: .popsection");                                               \
  extern "C" const uint8_t name[], name##_end[]
#define WHOLE(name) name, static_cast<size_t>(name##_end - name)

MODEL(first, "first/first.tflite", 0);
MODEL(skewed, "first/first.tflite", 4);
MODEL(stripped, "first/first_stripped.tflite", 0);
MODEL(second, "second/second.tflite", 0);

asm(R"(.pushsection .text.start, "ax"
.globl Start
Start:
  la sp, stack_end
  li t0, 0x6600
  csrs mstatus, t0
  call Main
1: j 1b
.popsection)");

extern "C" {
uint32_t outcomes[12];
uint32_t messages;
void DebugLog(const char*, va_list) { ++messages; }
int DebugVsnprintf(char*, size_t, const char*, va_list) { return 0; }
void abort() { __builtin_trap(); }
[[gnu::weak]] void __cxa_pure_virtual() { abort(); }
}
void operator delete(void*) noexcept { abort(); }
void operator delete(void*, size_t) noexcept { abort(); }

namespace {

enum Outcome : uint32_t { kSame = 1, kDifferent, kRefused, kRefusedSilently };

class Session {
 public:
  Session(const uint8_t* model, const tflite::MicroOpResolver& resolver, size_t bytes = 8192)
      : interpreter_(tflite::GetModel(model), resolver, arena_, bytes),
        is_ready_(interpreter_.AllocateTensors() == kTfLiteOk) {}

  Outcome Against(Session& stock, int seed = 1) {
    const uint32_t said = messages;
    messages = 0;
    if (!Run(seed) || !stock.Run(seed)) return said ? kRefused : kRefusedSilently;
    for (size_t i = 0; i < interpreter_.outputs_size(); ++i) {
      const TfLiteTensor *own = interpreter_.output(i), *due = stock.interpreter_.output(i);
      if (memcmp(own->data.raw, due->data.raw, due->bytes)) return kDifferent;
    }
    return kSame;
  }

 private:
  bool Run(int seed) {
    for (size_t i = 0; is_ready_ && i < interpreter_.inputs_size(); ++i) {
      const TfLiteTensor* input = interpreter_.input(i);
      for (size_t at = 0; at < input->bytes; ++at) input->data.int8[at] = (at * 7 + 3) * seed % 61;
    }
    return is_ready_ && interpreter_.Invoke() == kTfLiteOk;
  }

  alignas(16) uint8_t arena_[8192];
  tflite::MicroInterpreter interpreter_;
  bool is_ready_;
};

}  // namespace

extern "C" void Main() {
  tflite::MicroMutableOpResolver<2> stock;
  stock.AddFullyConnected();
  stock.AddAdd();
  Session first_due(first, stock), second_due(second, stock);
  uint32_t* next = outcomes;

  Session one(first, first_op_resolver(WHOLE(first)), FIRST_ARENA_BYTES);
  Session two(second, second_op_resolver(WHOLE(second)), SECOND_ARENA_BYTES);
  Session light(stripped, first_op_resolver(WHOLE(stripped)), FIRST_ARENA_BYTES);
  *next++ = one.Against(first_due);
  *next++ = two.Against(second_due);
  *next++ = light.Against(first_due, 2);
  *next++ = Session(first, first_op_resolver(WHOLE(first), stock)).Against(first_due, 3);
  *next++ = two.Against(first_due);

  *next++ = Session(second, first_op_resolver(WHOLE(second))).Against(second_due);
  *next++ = Session(second, first_op_resolver(WHOLE(first))).Against(second_due);
  *next++ = Session(skewed, first_op_resolver(WHOLE(skewed))).Against(first_due);
  *next++ = Session(first, first_op_resolver(first, 100)).Against(first_due);
  *next++ = Session(stripped, stock).Against(first_due);
  *next++ =
      Session(first, first_op_resolver(WHOLE(first)), FIRST_ARENA_BYTES - 16).Against(first_due);
  *next++ = one.Against(first_due, 4);
}
