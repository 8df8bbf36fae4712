"""One model that is both a custom instruction and a device, and a program that uses both."""

from kbench.base.files import write_atomically

DEVICE, TURNS = 0xC000_0000, 50

MODEL = """
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "kbench_custom.h"

static uint32_t total, address, latch;
static bool is_pending;

static int Descend(volatile int* depth) {
  volatile int next = *depth + 1;
  return next ? Descend(&next) + next : 0;
}

static void GoWrong(int funct7, volatile int* wild) {
  if (funct7 == 1) *wild = 1;
  assert(funct7 != 2);
  while (funct7 == 3) asm volatile("");
  if (funct7 == 4) exit(0);
  if (funct7 == 5) kbench_read_memory(0x70000000, &latch, 4);
  if (funct7 == 6) kbench_set_cycles(-1);
  if (funct7 == 7) kbench_fail("no such mode");
  if (funct7 == 8) latch = Descend(&funct7);
  if (funct7 == 9) printf("one\\n"), fprintf(stderr, "two\\n");
}

uint32_t software_cfu(int funct3, int funct7, uint32_t rs1, uint32_t rs2) {
  if (funct3 == 0) total += rs1 * rs2;
  if (funct3 == 1) kbench_set_cycles(funct7);
  if (funct3 == 7) GoWrong(funct7, reinterpret_cast<int*>(uintptr_t{rs1}));
  return total;
}

// Register 0 starts a job, which adds one to a word. 4 says whether it is under way, 8 waits for
// it, and 12 keeps what it is given.
uint32_t device_read(uint32_t offset, uint32_t) {
  if (offset == 12) return latch;
  if (offset == 8) kbench_set_cycles(kbench_work_left());
  if (offset == 4 && kbench_work_left()) return 1;
  if (is_pending && offset == 4) {
    uint32_t word;
    kbench_read_memory(address, &word, 4);
    ++word;
    kbench_write_memory(address, &word, 4);
  }
  is_pending = false;
  return 0;
}

void device_write(uint32_t offset, uint32_t value, uint32_t) {
  if (offset == 12) latch = value;
  if (offset == 0) address = value, is_pending = true, kbench_add_work(300);
}
"""

# The loads of the second loop begin lines of any instruction cache, and follow other accesses.
PROGRAM = f"""
.data
tohost_word: .word 0
results: .word 0, 0x04030201, 0, 0, 0, 0, 0
.text
.type _start, @function
_start:
  la s0, results
  li s1, {DEVICE}
  li t0, {TURNS}
  li t1, 3
  csrr s2, mcycle
1:.insn r 0x0b, 0, 0, a0, t0, t1
  addi t0, t0, -1
  bnez t0, 1b
  csrr s3, mcycle
  sub s3, s3, s2
  sw s3, 24(s0)
  .insn r 0x0b, 1, 100, x0, x0, x0
  sw a0, 0(s0)

  addi t0, s0, 4
  sw t0, 0(s1)
2:lw t1, 0(s0)
  .balign 64
  lw t1, 4(s1)
  bnez t1, 2b
  sw t0, 0(s1)
  lw t1, 8(s1)

  li t0, 0x12348080
  sw t0, 12(s1)
  lb t1, 12(s1)
  sw t1, 8(s0)
  lbu t1, 12(s1)
  sw t1, 12(s0)
  lh t1, 12(s1)
  sw t1, 16(s0)
  li t0, 0x1234
  sb t0, 12(s1)
  lw t1, 12(s1)
  sw t1, 20(s0)
  csrr s3, mcycle
.size _start, . - _start
"""

_KERNEL = """
#include "builtin/kernels/fully_connected.h"

namespace kbench::user::fully_connected_int8_int8_int32 {

const char* Declines(const FullyConnectedArgs&) { return nullptr; }

void Run(const FullyConnectedArgs& args) {
  const Layer& layer = args.layer;
  const int units = layer.weights->dims[0], depth = layer.weights->dims[1];
  for (int at = 0; at < layer.output->size(); ++at) {
    const int8_t* values = layer.input->data<int8_t>() + at / units * depth;
    const int8_t* weights = layer.weights->data<int8_t>() + at % units * depth;
    int32_t sum = layer.biases<int32_t>() ? layer.biases<int32_t>()[at % units] : 0;
SUMMING
    layer.output->mutable_data<int8_t>()[at] = Activate<int8_t>(sum, layer, 0);
  }
}

}  // namespace kbench::user::fully_connected_int8_int8_int32
"""
_BY_INSTRUCTION = """
    for (int d = 0; d < depth; ++d) {
      int32_t product;
      asm volatile(".insn r 0x0b, 0, 0, %0, %1, %2"
                   : "=r"(product)
                   : "r"(values[d] + layer.input_offset), "r"(weights[d] + args.weight_offset));
      sum += product;
    }
"""
_MULTIPLIER = """
#include "kbench_custom.h"
#include "latency.h"
uint32_t software_cfu(int, int, uint32_t rs1, uint32_t rs2) {
  kbench_set_cycles(LATENCY);
  return rs1 * rs2;
}
"""
_BY_DEVICE = f"""
    volatile uint32_t* device = reinterpret_cast<volatile uint32_t*>({DEVICE}u);
    device[0] = reinterpret_cast<uintptr_t>(values);
    device[1] = reinterpret_cast<uintptr_t>(weights);
    device[2] = layer.input_offset;
    device[3] = depth;
    while (device[0]) {{}}
    sum += device[1];
"""
# A write to the fourth register starts it. The first then reads as busy, and the second as the sum.
_DOT_PRODUCT = """
#include "kbench_custom.h"
static uint32_t registers[4];
void device_write(uint32_t offset, uint32_t value, uint32_t) {
  registers[offset / 4] = value;
  if (offset == 12) kbench_add_work(value);
}
uint32_t device_read(uint32_t offset, uint32_t) {
  if (offset == 0 || kbench_work_left()) return kbench_work_left() != 0;
  uint32_t sum = 0;
  for (uint32_t d = 0; d < registers[3]; ++d) {
    int8_t value, weight;
    kbench_read_memory(registers[0] + d, &value, 1);
    kbench_read_memory(registers[1] + d, &weight, 1);
    sum += (value + registers[2]) * weight;
  }
  return sum;
}
"""


def dot_product_project(folder, base="coralnpu"):
    """A dense kernel that has a device read its tensors. Gives the options that use it."""
    files = {
        "mine/fully_connected_int8_int8_int32.cc": _KERNEL.replace("SUMMING", _BY_DEVICE),
        "dot.cc": _DOT_PRODUCT,
        "mine.toml": f'base = "{base}"\n[[device]]\nsource = "dot.cc"\n'
        f"origin = {DEVICE}\nsize = 16\n",
    }
    for name, text in files.items():
        write_atomically(folder / name, text)
    return {"target": str(folder / "mine.toml"), "kernels": str(folder / "mine")}


def multiplier_project(folder):
    """A dense kernel that multiplies by a custom instruction. Gives the options that use it."""
    files = {
        "mine/fully_connected_int8_int8_int32.cc": _KERNEL.replace("SUMMING", _BY_INSTRUCTION),
        "core/cfu.cc": _MULTIPLIER,
        "core/mine.toml": 'base = "coralnpu"\n[[instruction]]\nsource = "cfu.cc"\n'
        'include = ["../include"]\n',
    }
    for name, text in files.items():
        write_atomically(folder / name, text)
    set_latency(folder, 2)
    return {"target": str(folder / "core/mine.toml"), "kernels": str(folder / "mine")}


def set_latency(folder, cycles):
    write_atomically(folder / "include/latency.h", f"#define LATENCY {cycles}\n")
