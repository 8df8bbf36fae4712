#include "engine/custom_hardware.h"

#include <inttypes.h>
#include <stdio.h>

#include "engine/block.h"
#include "engine/foreign_code.h"

namespace {

CustomHardware* g_hardware;  // for the models, which call plain functions

// A count above INT32_MAX was a negative number in the model, or is a mistake.
Time Checked(uint64_t cycles, const char* function) {
  if (cycles <= INT32_MAX) return cycles;
  char reason[96];
  snprintf(reason, sizeof(reason), "gave %s %" PRId64 " cycles, which is out of range", function,
           static_cast<int64_t>(cycles));
  foreign_code::Fail(reason);
}

}  // namespace

void CustomHardware::Load(Hart& hart, Memory& memory, bool is_timed) {
  if (!units.size()) return;
  hart_ = &hart;
  memory_ = &memory;
  is_timed_ = is_timed;
  g_hardware = this;
  KbenchLink link = {};
  link.set_cycles = [](uint64_t cycles) {
    g_hardware->cycles_ = Later(Checked(cycles, "kbench_set_cycles"), 1);
  };
  link.add_work = [](uint64_t cycles) {
    CustomUnit& unit = *g_hardware->called_;
    unit.work_end = Later(unit.work_end, g_hardware->began_) + Checked(cycles, "kbench_add_work");
    unit.work_cycles += cycles;
  };
  link.work_left = []() -> uint64_t {
    return Later(g_hardware->called_->work_end, g_hardware->began_) - g_hardware->began_;
  };
  link.now = []() -> uint64_t { return g_hardware->began_; };
  link.read_memory = [](uint32_t address, void* into, uint32_t size) {
    if (size) memcpy(into, g_hardware->Bytes(address, size, "read"), size);
  };
  link.write_memory = [](uint32_t address, const void* from, uint32_t size) {
    if (size) memcpy(g_hardware->Bytes(address, size, "wrote"), from, size);
  };
  link.fail = [](const char* reason) { foreign_code::Fail("failed: ", reason); };

  foreign_code::Watch(patience_milliseconds);
  for (uint32_t number = 0; number < units.size(); ++number) {
    CustomUnit& unit = units[number];
    const foreign_code::Visit visit(number, foreign_code::kNoPc);
    unit.handle = foreign_code::Open(unit.library);
    unit.link = link;
    reinterpret_cast<void (*)(KbenchLink*)>(foreign_code::Find(unit.handle, "kbench_attach"))(
        &unit.link);
  }
}

void CustomHardware::Unload() {
  if (!units.size()) return;
  for (uint32_t number = 0; number < units.size(); ++number) {
    const foreign_code::Visit visit(number, foreign_code::kNoPc);
    foreign_code::Close(units[number].handle);
  }
  foreign_code::EndWatch();
}

uint8_t* CustomHardware::Bytes(uint32_t address, uint32_t size, const char* verb) const {
  if (const Region* region = memory_->Find(address, size)) return region->At(address);
  char reason[96];
  snprintf(reason, sizeof(reason), "%s %" PRIu32 " bytes at 0x%08" PRIx32 ", outside the memory",
           verb, size, address);
  foreign_code::Fail(reason);
}

Time CustomHardware::Call(CustomUnit& unit, uint32_t pc, Time now, auto call) {
  called_ = &unit;
  began_ = now + waited_;
  cycles_ = unit.cycles;
  const foreign_code::Visit visit(static_cast<uint32_t>(&unit - units.begin()), pc);
  call();
  ++unit.calls;
  unit.call_cycles += cycles_;
  waited_ += cycles_ - 1;
  if (!is_timed_) return 0;
  hart_->held = waited_;
  return cycles_ - 1;
}

Time CustomHardware::Execute(const Instruction& in, uint32_t pc, Time now) {
  CustomUnit* unit = units.begin();
  while (unit->opcode != (in.word & 0x7F)) ++unit;
  const int funct3 = in.word >> 12 & 7, funct7 = static_cast<int>(in.word >> 25);
  uint32_t* const x = hart_->x;
  return Call(*unit, pc, now,
              [&] { x[in.rd] = unit->link.execute(funct3, funct7, x[in.rs1], x[in.rs2]); });
}

CustomUnit* CustomHardware::DeviceFor(const Instruction& in, Stop stop) const {
  if ((stop != Stop::kLoadFault && stop != Stop::kStoreFault) || !AccessBytes(in.op))
    return nullptr;
  for (CustomUnit& unit : units) {
    if (unit.registers.Holds(hart_->fault_address, AccessBytes(in.op))) return &unit;
  }
  return nullptr;
}

Time CustomHardware::Access(CustomUnit& device, const Instruction& in, uint32_t pc,
                            uint32_t address, Time now) {
  const uint32_t offset = address - device.registers.origin;
  const uint32_t size = AccessBytes(in.op), unused = 32 - 8 * size;
  uint32_t* const file = in.op == Op::kFlw || in.op == Op::kFsw ? hart_->f : hart_->x;
  return Call(device, pc, now, [&] {
    if (IsStore(in.op)) return device.link.write(offset, file[in.rs2] << unused >> unused, size);
    const uint32_t top = device.link.read(offset, size) << unused;
    const bool is_signed = in.op == Op::kLb || in.op == Op::kLh;
    file[in.rd] =
        is_signed ? static_cast<uint32_t>(static_cast<int32_t>(top) >> unused) : top >> unused;
  });
}
