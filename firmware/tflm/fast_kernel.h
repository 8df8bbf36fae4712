// The functions of a TFLM registration, which run an operator or pass it to another registration.
#ifndef KBENCH_TFLM_FAST_KERNEL_H_
#define KBENCH_TFLM_FAST_KERNEL_H_

#include <string.h>

#include <new>

#include "tensorflow/lite/micro/micro_context.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"
#include "tensorflow/lite/micro/micro_resource_variable.h"
#include "tflm/fast_operators.h"

namespace kbench::tflm {

// TFLM only offers to copy a variable with memcpy. Using its storage keeps TFLM's kernels, Reset()
// and the application in step with ours. An explicit instantiation may name a private member.
namespace {
void* StorageOf(tflite::MicroResourceVariables& variables, int id);

template <auto kRecords>
struct VariableOpener {
  friend void* StorageOf(tflite::MicroResourceVariables& variables, int id) {
    return (variables.*kRecords)[id].resource_buffer;
  }
};
template struct VariableOpener<&tflite::MicroResourceVariables::resource_variables_>;

// A node's user_data, in the arena. The pointers of `places.tensors` follow it.
struct Binding {
  void (*run)(const Places&);  // null until the first inference, and for another's node
  Places places;
  const Operator* op;
  const TFLMRegistration* other;
  union {
    void* others_data;
    int scratch_index;
  };
};

TfLiteStatus AllocateVariable(TfLiteContext* context, TfLiteNode* node, const Places& places) {
  tflite::MicroContext& micro = *tflite::GetMicroContext(context);
  tflite::MicroResourceVariables* const variables = micro.graph().GetResourceVariables();
  const auto* const id = static_cast<const int32_t*>(*places.tensors[0]);
  if (!variables || !id) return kTfLiteOk;  // a handle from another subgraph has no value yet
  TfLiteTensor* const value = micro.AllocateTempInputTensor(node, 1);
  if (!value) return kTfLiteError;
  const TfLiteStatus status = variables->Allocate(*id, context, value);
  micro.DeallocateTempTfLiteTensor(value);
  return status;
}

// Only Prepare can tell which node it is, so the other's init has had to wait until then.
TfLiteStatus PrepareOther(TfLiteContext* context, TfLiteNode* node, Binding& binding) {
  const TFLMRegistration& other = *binding.other;
  const char* const options = static_cast<const char*>(node->builtin_data);
  node->user_data = other.init ? other.init(context, options, 0) : nullptr;
  const TfLiteStatus status = other.prepare ? other.prepare(context, node) : kTfLiteOk;
  binding.others_data = node->user_data;
  node->user_data = &binding;
  return status;
}

TfLiteStatus PrepareNode(TfLiteContext* context, TfLiteNode* node, const Operator& op,
                         const tflite::MicroOpResolver& others) {
  const int inputs = node->inputs->size, outputs = node->outputs ? node->outputs->size : 0;
  const int count = op.run ? inputs + outputs : 0;
  void* const room =
      context->AllocatePersistentBuffer(context, sizeof(Binding) + count * sizeof(void**));
  if (!room) return kTfLiteError;
  Binding& binding = *new (room) Binding{};
  node->user_data = &binding;
  binding.op = &op;
  void*** const tensors = reinterpret_cast<void***>(&binding + 1);
  for (int i = 0; i < count; ++i) {
    const int index = i < inputs ? node->inputs->data[i] : node->outputs->data[i - inputs];
    tensors[i] = index < 0 ? nullptr : &context->GetEvalTensor(context, index)->data.data;
  }
  binding.places.tensors = tensors;
  if (!op.run || (op.takes && !op.takes(binding.places))) {
    binding.other = others.FindOp(static_cast<tflite::BuiltinOperator>(op.builtin_code));
    return binding.other ? PrepareOther(context, node, binding) : kTfLiteError;
  }
  if (op.state_bytes) {
    void* const state = context->AllocatePersistentBuffer(context, op.state_bytes);
    if (!state) return kTfLiteError;
    binding.places.state = static_cast<uint8_t*>(memset(state, 0, op.state_bytes));
  }
  if (op.variable == VariableUse::kAssigns) {
    TF_LITE_ENSURE_STATUS(AllocateVariable(context, node, binding.places));
  }
  if (!op.scratch_bytes) return kTfLiteOk;
  return context->RequestScratchBufferInArena(context, op.scratch_bytes, &binding.scratch_index);
}

// For another's node, or the first inference, before which TFLM does not say where things lie.
[[gnu::noinline]] TfLiteStatus InvokeUnsettled(TfLiteContext* context, TfLiteNode* node) {
  Binding& binding = *static_cast<Binding*>(node->user_data);
  if (binding.other) {
    node->user_data = binding.others_data;
    const TfLiteStatus status = binding.other->invoke(context, node);
    node->user_data = &binding;
    return status;
  }
  const Operator& op = *binding.op;
  Places& places = binding.places;
  if (op.scratch_bytes) {
    places.scratch =
        static_cast<uint8_t*>(context->GetScratchBuffer(context, binding.scratch_index));
  }
  if (op.variable != VariableUse::kNone) {
    auto* const variables = tflite::GetMicroContext(context)->graph().GetResourceVariables();
    const int id = *static_cast<const int32_t*>(*places.tensors[0]);
    places.variable = variables ? StorageOf(*variables, id) : nullptr;
    if (!places.variable) {
      MicroPrintf("A variable has no storage, since no ASSIGN_VARIABLE has its handle.");
      return kTfLiteError;
    }
  }
#ifndef KBENCH_SKIPS_KERNELS  // for the arena search, on a Spike that may lack their instructions
  binding.run = op.run;
  op.run(places);
#endif
  return kTfLiteOk;
}

TfLiteStatus InvokeNode(TfLiteContext* context, TfLiteNode* node) {
  const Binding& binding = *static_cast<Binding*>(node->user_data);
  if (!binding.run) return InvokeUnsettled(context, node);
  binding.run(binding.places);
  return kTfLiteOk;
}

// These two are also called after a set-up that failed.
void ResetNode(TfLiteContext* context, void* data) {
  const auto* const binding = static_cast<const Binding*>(data);
  if (!binding) return;
  if (binding->places.state) memset(binding->places.state, 0, binding->op->state_bytes);
  const TFLMRegistration* const other = binding->other;
  if (other && other->reset) other->reset(context, binding->others_data);
}

void FreeNode(TfLiteContext* context, void* data) {
  const auto* const binding = static_cast<const Binding*>(data);
  const TFLMRegistration* const other = binding ? binding->other : nullptr;
  if (other && other->free) other->free(context, binding->others_data);
}

}  // namespace
}  // namespace kbench::tflm

#endif  // KBENCH_TFLM_FAST_KERNEL_H_
