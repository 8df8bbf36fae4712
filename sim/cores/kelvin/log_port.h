// Prints what flog, slog, clog and klog send, held to what both of upstream's simulators take.
#ifndef KBENCH_SIM_CORES_KELVIN_LOG_PORT_H_
#define KBENCH_SIM_CORES_KELVIN_LOG_PORT_H_

#include "engine/list.h"
#include "engine/memory.h"

namespace kelvin {

class LogPort {
 public:
  // `kind` is the instruction's funct3. Gives what is wrong with the message, or null.
  const char* Send(uint32_t kind, uint32_t value, Memory& memory);

 private:
  static constexpr uint32_t kTextBytes = 99;  // with the terminator

  struct Argument {
    bool is_text;
    uint32_t number;  // or where its text begins
  };

  const char* Print(const char* format);
  void EndText();

  List<Argument> arguments_;
  List<char> texts_, characters_;
};

}  // namespace kelvin

#endif  // KBENCH_SIM_CORES_KELVIN_LOG_PORT_H_
