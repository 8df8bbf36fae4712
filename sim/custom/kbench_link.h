// What passes between the simulator and a library that it loads.
#ifndef KBENCH_SIM_CUSTOM_KBENCH_LINK_H_
#define KBENCH_SIM_CUSTOM_KBENCH_LINK_H_

#include <stdint.h>

struct KbenchLink {
  // The simulator fills in these, which are those of kbench_custom.h.
  void (*set_cycles)(uint64_t);
  void (*add_work)(uint64_t);
  uint64_t (*work_left)(void);
  uint64_t (*now)(void);
  void (*read_memory)(uint32_t, void*, uint32_t);
  void (*write_memory)(uint32_t, const void*, uint32_t);
  void (*fail)(const char*);

  // The library fills in those that it has.
  uint32_t (*execute)(int funct3, int funct7, uint32_t rs1, uint32_t rs2);
  uint32_t (*read)(uint32_t offset, uint32_t bytes);
  void (*write)(uint32_t offset, uint32_t value, uint32_t bytes);
};

#endif  // KBENCH_SIM_CUSTOM_KBENCH_LINK_H_
