// A resolver that puts one model's fast operators ahead of another resolver's kernels.
// A registration has no data of its own, so each file that includes this serves one model.
#ifndef KBENCH_TFLM_FAST_RESOLVER_H_
#define KBENCH_TFLM_FAST_RESOLVER_H_

#include "tflm/fast_kernel.h"
#include "tflm/open_resolver.h"

namespace kbench::tflm {
namespace {

constexpr uintptr_t kModelAlignment = 16;

struct Kind {
  TFLMRegistration registration;
  bool is_shared;  // some of its operators may go to the other resolver's kernel
};

// A change to any one word changes it, and it is several times quicker than a CRC.
uint32_t Checksum(const uint8_t* data, uint32_t bytes) {
  uint32_t sum = 0, done = 0;
  const auto add = [&sum](uint32_t value) { sum = ((sum << 13 | sum >> 19) ^ value) * 0x9E3779B1; };
  for (uint32_t word; done + sizeof(word) <= bytes; done += sizeof(word)) {
    __builtin_memcpy(&word, __builtin_assume_aligned(data + done, sizeof(word)), sizeof(word));
    add(word);
  }
  for (; done < bytes; ++done) add(data[done]);
  return sum;
}

class FastResolver final : public tflite::MicroOpResolver {
 public:
  // After a refusal it has no operators, so that AllocateTensors() fails.
  template <int kKinds>
  static const FastResolver& For(const void* model, size_t bytes, const Operators& operators,
                                 const Kind (&kinds)[kKinds],
                                 const tflite::MicroOpResolver* others) {
    alignas(FastResolver) static uint8_t storage[sizeof(FastResolver)];
    FastResolver& made = *(current_ = new (storage) FastResolver(operators, kinds, kKinds));
    made.model_ = static_cast<const uint8_t*>(model);
    made.file_ = made.Recognised(bytes);
    made.others_ = made.file_ ? others : nullptr;
    return made;
  }

  static constexpr Kind KindOf(tflite::BuiltinOperator op, const char* name, bool is_shared) {
    TFLMRegistration registration = {};
    registration.init = Init;
    registration.free = FreeNode;
    registration.prepare = Prepare;
    registration.invoke = InvokeNode;
    registration.reset = ResetNode;
    registration.builtin_code = op;
    registration.custom_name = name;
    return {registration, is_shared};
  }

  const TFLMRegistration* FindOp(tflite::BuiltinOperator op) const override {
    if (!others_) return nullptr;
    const Kind* const kind = Find(op);
    if (!kind) return others_->FindOp(op);
    return kind->is_shared && !others_->FindOp(op) ? nullptr : &kind->registration;
  }

  const TFLMRegistration* FindOp(const char* op) const override {
    if (!others_) return nullptr;
    for (int i = 0; i < kind_count_; ++i) {
      const TFLMRegistration& each = kinds_[i].registration;
      if (each.custom_name && !strcmp(each.custom_name, op)) return &each;
    }
    return others_->FindOp(op);
  }

  decltype(&ParseNothing) GetOpDataParser(tflite::BuiltinOperator op) const override {
    if (!others_) return nullptr;
    const Kind* const kind = Find(op);
    return kind && !kind->is_shared ? ParseNothing : others_->GetOpDataParser(op);
  }

  static void operator delete(void*) {}  // so that its destructor asks for no heap

 private:
  FastResolver(const Operators& operators, const Kind* kinds, int kind_count)
      : operators_(operators), kinds_(kinds), kind_count_(kind_count) {}

  const Kind* Find(tflite::BuiltinOperator op) const {
    for (int i = 0; i < kind_count_; ++i) {
      const TFLMRegistration& each = kinds_[i].registration;
      if (each.builtin_code == op && !each.custom_name) return &kinds_[i];
    }
    return nullptr;
  }

  const ModelFile* Recognised(size_t bytes) const {
    if (reinterpret_cast<uintptr_t>(model_) % kModelAlignment) {
      MicroPrintf("The kernels of %s need the model aligned to 16 bytes.", operators_.model_name);
      return nullptr;
    }
    for (uint32_t i = 0; model_ && i < operators_.file_count; ++i) {
      const ModelFile& file = operators_.files[i];
      if (file.bytes <= bytes && Checksum(model_, file.bytes) == file.checksum) return &file;
    }
    MicroPrintf("These kernels were made for %s, and this is another model; export them again.",
                operators_.model_name);
    return nullptr;
  }

  // TFLM calls it for every node, and only then prepares them, in order.
  static void* Init(TfLiteContext*, const char*, size_t) {
    current_->next_ = 0;
    return nullptr;
  }

  // A node's list of inputs lies in the model, so its address shows which model is being set up.
  static TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) {
    FastResolver& self = *current_;
    const uint32_t index = self.next_++;
    const void* const inputs = node->inputs;
    if (!self.others_ || index >= self.operators_.count ||
        inputs != self.model_ + self.file_->inputs_at[index]) {
      MicroPrintf("The interpreter's model is not the one that the resolver of %s was given.",
                  self.operators_.model_name);
      return kTfLiteError;
    }
    return PrepareNode(context, node, self.operators_.operators[index], *self.others_);
  }

  static inline FastResolver* current_;
  const Operators& operators_;
  const Kind* const kinds_;
  const int kind_count_;
  const uint8_t* model_ = nullptr;
  const ModelFile* file_ = nullptr;
  const tflite::MicroOpResolver* others_ = nullptr;
  uint32_t next_ = 0;
};

}  // namespace
}  // namespace kbench::tflm

#endif  // KBENCH_TFLM_FAST_RESOLVER_H_
