// The user's models of custom instructions and devices, which are libraries that the job names.
//
// A model is called once the core has timed its instruction, so it knows the time. For each cycle
// of the call but the first, the whole core stands still. No core sees those cycles: they are kept
// in Hart::held, which is added to the core's now() wherever the time is told.
#ifndef KBENCH_SIM_ENGINE_CUSTOM_HARDWARE_H_
#define KBENCH_SIM_ENGINE_CUSTOM_HARDWARE_H_

#include "custom/kbench_link.h"
#include "engine/cycles.h"
#include "isa/hart.h"

struct CustomUnit {
  uint32_t opcode;   // of an instruction
  Region registers;  // of a device; cores take it for the UART's
  uint32_t cycles;
  const char* library;

  void* handle = nullptr;
  KbenchLink link = {};
  Time work_end = 0;
  uint64_t calls = 0, call_cycles = 0, work_cycles = 0;
};

class CustomHardware {
 public:
  // Unless `is_timed`, the counts are of instructions, so only the models see a call's cycles.
  void Load(Hart& hart, Memory& memory, bool is_timed);
  void Unload();

  // The device that takes `in`, if that is a plain load or store which `stop` says found no memory.
  CustomUnit* DeviceFor(const Instruction& in, Stop stop) const;

  // Each gives the cycles that it has added to Hart::held. `now` is the core's.
  Time Execute(const Instruction& in, uint32_t pc, Time now);
  Time Access(CustomUnit& device, const Instruction& in, uint32_t pc, uint32_t address, Time now);

  List<CustomUnit> units;
  uint32_t patience_milliseconds = 10'000;  // for one call

 private:
  Time Call(CustomUnit& unit, uint32_t pc, Time now, auto call);
  uint8_t* Bytes(uint32_t address, uint32_t size, const char* verb) const;

  Hart* hart_ = nullptr;
  Memory* memory_ = nullptr;
  bool is_timed_ = false;
  Time waited_ = 0;

  // Of the call that is under way.
  CustomUnit* called_ = nullptr;
  Time began_ = 0, cycles_ = 0;
};

#endif  // KBENCH_SIM_ENGINE_CUSTOM_HARDWARE_H_
