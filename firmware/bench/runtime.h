// What the benchmark asks of whatever executes the model. The rendered model.cc completes it.
#ifndef KBENCH_BENCH_RUNTIME_H_
#define KBENCH_BENCH_RUNTIME_H_

#include <stddef.h>
#include <stdint.h>

namespace kbench {

// Hears of each operator. The operators of a called subgraph nest inside their caller.
class Observer {
 public:
  virtual void Begin(const char* tag) = 0;
  virtual void End() = 0;

 protected:
  ~Observer() = default;
};

namespace runtime {

// Both return false on failure, after logging why. So does a call that CIRCULAR_BUFFER ends early.
bool SetUp();
bool Invoke();

// `observer` hears of every later inference. It may be null.
void Observe(Observer* observer);
Observer* CurrentObserver();

// Tells the observer of an operator that does nothing, by the same path as a real one.
void EmptyOperator();

// The storage of a tensor of the main subgraph. The arena reuses it once the tensor is dead.
void* TensorData(int tensor);

size_t ArenaUsed();

// Only where the user has kernels of their own: logs the operators that those declined.
void ReportKernels();

}  // namespace runtime
}  // namespace kbench

#endif  // KBENCH_BENCH_RUNTIME_H_
