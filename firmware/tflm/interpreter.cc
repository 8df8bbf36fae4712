// The tflm runtime: tflite::MicroInterpreter behind bench/runtime.h.
#include <new>

#include "bench/runtime.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_profiler_interface.h"
#include "tensorflow/lite/micro/micro_resource_variable.h"
#include "tflm/model.h"

// In data.S.
extern "C" uint8_t kbench_arena[];
extern "C" const uint32_t kbench_arena_size;

namespace kbench {
namespace {

// Events nest strictly, so the handles say nothing that the observer does not know.
class ObserverAdapter final : public tflite::MicroProfilerInterface {
 public:
  uint32_t BeginEvent(const char* tag) override {
    observer->Begin(tag);
    return 0;
  }
  void EndEvent(uint32_t) override { observer->End(); }

  Observer* observer = nullptr;
};

// The interpreter reads its profiler from the context before each operator, so it can be changed
// between inferences, and an unprofiled one pays nothing.
class Interpreter : public tflite::MicroInterpreter {
 public:
  using MicroInterpreter::MicroInterpreter;
  TfLiteContext& mutable_context() { return const_cast<TfLiteContext&>(context()); }
};

// Made in place, since nothing may be constructed before main or destroyed after it.
alignas(Interpreter) uint8_t g_interpreter_storage[sizeof(Interpreter)];
alignas(ObserverAdapter) uint8_t g_adapter_storage[sizeof(ObserverAdapter)];
Interpreter* g_interpreter;
ObserverAdapter* g_adapter;

}  // namespace

bool runtime::SetUp() {
  const tflite::MicroOpResolver* resolver = ResolveOperators();
  if (!resolver) return false;
  tflite::MicroAllocator* allocator =
      tflite::MicroAllocator::Create(kbench_arena, kbench_arena_size);
  if (!allocator) return false;
  tflite::MicroResourceVariables* variables =
      kResourceVariables ? tflite::MicroResourceVariables::Create(allocator, kResourceVariables)
                         : nullptr;
  g_adapter = new (g_adapter_storage) ObserverAdapter;
  g_interpreter = new (g_interpreter_storage)
      Interpreter(tflite::GetModel(KBENCH_MODEL), *resolver, allocator, variables);
  return g_interpreter->AllocateTensors() == kTfLiteOk;
}

bool runtime::Invoke() { return g_interpreter->Invoke() == kTfLiteOk; }

void runtime::Observe(Observer* observer) {
  g_adapter->observer = observer;
  tflite::MicroProfilerInterface* profiler = observer ? g_adapter : nullptr;
  g_interpreter->mutable_context().profiler = profiler;
}

Observer* runtime::CurrentObserver() { return g_adapter ? g_adapter->observer : nullptr; }

void runtime::EmptyOperator() {
  void* const profiler = g_interpreter->mutable_context().profiler;
  if (auto* events = static_cast<tflite::MicroProfilerInterface*>(profiler)) {
    events->EndEvent(events->BeginEvent(""));
  }
}

void* runtime::TensorData(int tensor) {
  TfLiteContext& context = g_interpreter->mutable_context();
  return context.GetEvalTensor(&context, tensor)->data.data;
}

size_t runtime::ArenaUsed() { return g_interpreter->arena_used_bytes(); }

}  // namespace kbench
