// A resolver that takes any registration for a builtin operator, as TFLM's own does only for some.
#ifndef KBENCH_TFLM_OPEN_RESOLVER_H_
#define KBENCH_TFLM_OPEN_RESOLVER_H_

#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

namespace kbench {

// For an operator that TFLM does not know, and that has no options.
inline TfLiteStatus ParseNothing(const tflite::Operator*, tflite::ErrorReporter*,
                                 tflite::BuiltinDataAllocator*, void**) {
  return kTfLiteOk;
}

template <unsigned kOperators, unsigned kRegistered>
class OpenResolver final : public tflite::MicroMutableOpResolver<kOperators> {
 public:
  using Base = tflite::MicroMutableOpResolver<kOperators>;
  using Parser = decltype(&ParseNothing);
  using Base::FindOp;

  void Register(tflite::BuiltinOperator op, const TFLMRegistration& registration, Parser parser) {
    registrations_[count_] = registration;
    registrations_[count_].builtin_code = op;
    parsers_[count_++] = parser;
  }

  const TFLMRegistration* FindOp(tflite::BuiltinOperator op) const override {
    const unsigned index = IndexOf(op);
    return index < count_ ? &registrations_[index] : Base::FindOp(op);
  }

  Parser GetOpDataParser(tflite::BuiltinOperator op) const override {
    const unsigned index = IndexOf(op);
    return index < count_ ? parsers_[index] : Base::GetOpDataParser(op);
  }

 private:
  unsigned IndexOf(tflite::BuiltinOperator op) const {
    unsigned index = 0;
    while (index < count_ && registrations_[index].builtin_code != op) ++index;
    return index;
  }

  TFLMRegistration registrations_[kRegistered];
  Parser parsers_[kRegistered];
  unsigned count_ = 0;
};

}  // namespace kbench

#endif  // KBENCH_TFLM_OPEN_RESOLVER_H_
