// What a core gives the engine. A core is a folder of cores/, in a namespace of the same name. It
// has a class that meets `Core`, and registers it, with engine/simulate.h, in one of its .cc files:
//
//   const CoreRegistration kRegistration("NAME", Simulate<Model<false>, Model<true>>);
//
// The second class runs traced jobs. It may be the same as the first, whose stall() is never
// called, and must give the same times. The engine calls a core directly, not through virtual
// functions, because Step is the inner loop. engine/counter.h is the smallest example.
#ifndef KBENCH_SIM_ENGINE_CORE_H_
#define KBENCH_SIM_ENGINE_CORE_H_

#include "engine/cycles.h"
#include "engine/job.h"

template <typename T>
concept Core = requires(T core, const Job& job, const typename T::Decoded& in, OpClass op_class,
                        const Region& code, uint32_t pc, const Effect& effect, const Hart& hart) {
  // Takes its parameters from the job, with TakeParameters.
  T(job);

  // T::Decoded is Instruction, or a struct that adds to it whatever is worth working out only once.
  // Decode gives the one at `pc`, and is asked again only after a fence.i. It passes all but the
  // core's own instructions to the shared decoder.
  static_cast<const Instruction&>(in);
  typename T::Decoded(core.Decode(code, pc));

  // Times an instruction that has just been executed. `op_class` is in.op_class, but a constant
  // for the common classes if Step is inlined. A CSR instruction is executed after its Step.
  core.Step(in, op_class, code, pc, effect, hart.vector_effect);

  // The cycle, from 0, in which that instruction dispatched. mcycle reads it.
  Time{core.now()};

  // What it had waited for, as an index into the names that the trace gives to stalls.
  static_cast<int>(core.stall());
  static_cast<const char*>(T::kStallNames[0]);
};

// A core with instructions of its own decodes them as Op::kCustom, with the class that they most
// resemble, and executes them here, before their Step. It keeps any registers of its own, sets
// effect.access for a load or store, and changes effect.next_pc to jump.
template <typename T>
concept HasCustomInstructions =
    requires(T core, const typename T::Decoded& in, Hart& hart, Memory& memory, Effect& effect) {
      Stop{core.Execute(in, hart, memory, effect)};
    };

// A core may look at each vector and CSR instruction before it is executed: to stop at one that it
// lacks, to note an erratum, or to keep for Step what the instruction is about to overwrite.
template <typename T>
concept Inspects = requires(T core, const typename T::Decoded& in, uint32_t pc, Hart& hart) {
  Stop{core.Inspect(in, pc, hart)};
};

struct Ending {
  Stop stop;
  Time cycles;
};

using Simulator = Ending (*)(Job& job);

// Makes a core known by name, before main starts.
class CoreRegistration {
 public:
  CoreRegistration(const char* name, Simulator simulator);

  // Refuses the job if there is no such core.
  static Simulator Find(const char* name);

 private:
  const char* const name_;
  const Simulator simulator_;
  const CoreRegistration* const previous_;
};

#endif  // KBENCH_SIM_ENGINE_CORE_H_
