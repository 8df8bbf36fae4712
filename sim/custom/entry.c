// Is compiled after the user's source, in its language and as one unit with it. So the model's
// functions may have any linkage, or be inline.
#include "kbench_custom.h"
#include "kbench_link.h"

static struct KbenchLink kbench_link;

void kbench_set_cycles(uint64_t cycles) { kbench_link.set_cycles(cycles); }
void kbench_add_work(uint64_t cycles) { kbench_link.add_work(cycles); }
uint64_t kbench_work_left(void) { return kbench_link.work_left(); }
uint64_t kbench_now(void) { return kbench_link.now(); }
void kbench_read_memory(uint32_t address, void* into, uint32_t bytes) {
  kbench_link.read_memory(address, into, bytes);
}
void kbench_write_memory(uint32_t address, const void* from, uint32_t bytes) {
  kbench_link.write_memory(address, from, bytes);
}
void kbench_fail(const char* reason) { kbench_link.fail(reason); }

#ifdef KBENCH_IS_INSTRUCTION
static uint32_t kbench_execute(int funct3, int funct7, uint32_t rs1, uint32_t rs2) {
  return software_cfu(funct3, funct7, rs1, rs2);
}
#endif

#ifdef KBENCH_IS_DEVICE
static uint32_t kbench_read(uint32_t offset, uint32_t bytes) { return device_read(offset, bytes); }
static void kbench_write(uint32_t offset, uint32_t value, uint32_t bytes) {
  device_write(offset, value, bytes);
}
#endif

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) void kbench_attach(struct KbenchLink* link) {
  kbench_link = *link;
#ifdef KBENCH_IS_INSTRUCTION
  link->execute = kbench_execute;
#endif
#ifdef KBENCH_IS_DEVICE
  link->read = kbench_read;
  link->write = kbench_write;
#endif
}
