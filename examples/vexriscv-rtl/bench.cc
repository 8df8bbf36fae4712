// Runs an ELF file on soc.v, and prints what it sends to the UART.
#include <elf.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "Vsoc.h"
#include "Vsoc__Dpi.h"

namespace {

struct Region {
  uint32_t origin, size;
  uint32_t wait_states = 0;
  uint8_t* bytes = static_cast<uint8_t*>(calloc(size, 1));
};

// LiteX's map for this core.
Region rom{0x0000'0000, 128 << 10}, sram{0x1000'0000, 8 << 10}, main_ram{0x4000'0000, 256 << 20};
constexpr uint32_t kPeripherals = 0xF000'0000, kPeripheralsSize = 64 << 10;
constexpr uint32_t kUartData = 0xF000'1800, kUartReceiveEmpty = 0xF000'1808;

// Stands in for the BIOS, out of the way of any image.
Region boot{0x7000'0000, 32};

uint32_t tohost;  // the image halts by writing an odd number here
bool has_halted;
int exit_status;

[[noreturn]] void Fail(const std::string& why) {
  printf("\nFATAL: %s\n", why.c_str());
  exit(2);
}

[[noreturn]] void FailAt(const char* access, uint32_t address) {
  char text[80];
  snprintf(text, sizeof text, "%s 0x%08x, where the bench has no memory", access, address);
  Fail(text);
}

uint8_t* Memory(uint32_t address, uint64_t size) {
  for (const Region* region : {&main_ram, &sram, &rom, &boot}) {
    const uint32_t offset = address - region->origin;
    if (offset + size <= region->size) return region->bytes + offset;
  }
  return nullptr;
}

bool IsPeripheral(uint32_t address) { return address - kPeripherals < kPeripheralsSize; }

template <typename T>
const T* At(const std::vector<char>& file, uint64_t offset, uint64_t count = 1) {
  if (offset + count * sizeof(T) > file.size()) Fail("the image is not a whole ELF file");
  return reinterpret_cast<const T*>(file.data() + offset);
}

uint32_t Symbol(const std::vector<char>& file, const std::string& name) {
  const auto* header = At<Elf32_Ehdr>(file, 0);
  const auto section = [&](uint32_t index) {
    return At<Elf32_Shdr>(file, header->e_shoff + index * sizeof(Elf32_Shdr));
  };
  for (uint32_t i = 0; i < header->e_shnum; ++i) {
    if (section(i)->sh_type != SHT_SYMTAB) continue;
    const uint32_t names = section(section(i)->sh_link)->sh_offset;
    for (uint32_t offset = 0; offset < section(i)->sh_size; offset += sizeof(Elf32_Sym)) {
      const auto* symbol = At<Elf32_Sym>(file, section(i)->sh_offset + offset);
      const char* text = At<char>(file, names + symbol->st_name, name.size() + 1);
      if (memcmp(text, name.c_str(), name.size() + 1) == 0) return symbol->st_value;
    }
  }
  Fail("the image has no symbol " + name + "; build it for a target with halt = \"htif\"");
}

// Returns the entry point.
uint32_t Load(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  std::vector<char> file;
  for (char c; stream.get(c);) file.push_back(c);
  if (file.empty()) Fail("cannot read " + path);
  const auto* header = At<Elf32_Ehdr>(file, 0);
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS32 ||
      header->e_machine != EM_RISCV) {
    Fail(path + " is not an ELF file for RV32");
  }
  const auto* segments = At<Elf32_Phdr>(file, header->e_phoff, header->e_phnum);
  for (const auto* segment = segments; segment != segments + header->e_phnum; ++segment) {
    if (segment->p_type != PT_LOAD || segment->p_filesz == 0) continue;
    uint8_t* memory = Memory(segment->p_paddr, segment->p_filesz);
    if (!memory) FailAt("the image has a segment at", segment->p_paddr);
    memcpy(memory, At<char>(file, segment->p_offset, segment->p_filesz), segment->p_filesz);
  }
  tohost = Symbol(file, "tohost");
  return header->e_entry;
}

// Like the BIOS, it leaves the custom function unit switched off.
void WriteBootCode(uint32_t entry) {
  const uint32_t code[] = {
      0x000002B7 | ((entry + 0x800) & 0xFFFFF000),  // lui t0, %hi(entry)
      0x00028067 | entry << 20,                     // jr %lo(entry)(t0)
  };
  memcpy(boot.bytes, code, sizeof code);
}

uint32_t Number(const std::string& text) {
  if (text.empty() || text.size() > 6 || text.find_first_not_of("0123456789") != text.npos) {
    Fail("+wait_states needs a whole number below a million, not '" + text + "'");
  }
  return std::stoul(text);
}

}  // namespace

unsigned WaitStates(unsigned address) {
  return address - main_ram.origin < main_ram.size ? main_ram.wait_states : 0;
}

unsigned Read(unsigned address, svBit is_data) {
  uint32_t word = address == kUartReceiveEmpty;
  if (const uint8_t* memory = Memory(address, 4)) {
    memcpy(&word, memory, 4);
  } else if (is_data && !IsPeripheral(address)) {  // a fetch may be a guess, and never be run
    FailAt("the core read", address);
  }
  return word;
}

void Write(unsigned address, unsigned word, unsigned byte_lanes) {
  if (uint8_t* memory = Memory(address, 4)) {
    for (int i = 0; i < 4; ++i) {
      if (byte_lanes >> i & 1) memory[i] = word >> 8 * i;
    }
  } else if (!IsPeripheral(address)) {
    FailAt("the core wrote", address);
  }
  if (address == kUartData) putchar(word & 0xFF);
  if (address == tohost && word & 1) {
    has_halted = true;
    exit_status = word != 1;
  }
}

int main(int argc, char** argv) {
  const std::string usage = "usage: bench [+wait_states=N] [+trace=FILE] ELF";
  const std::string wait_states = "+wait_states=";
  std::string image;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word.find(wait_states) == 0) {
      main_ram.wait_states = Number(word.substr(wait_states.size()));
    } else if (word.find("+trace=") != 0) {  // soc.v reads that one
      if (word[0] == '+' || !image.empty()) Fail(usage);
      image = word;
    }
  }
  if (image.empty()) Fail(usage);
  WriteBootCode(Load(image));
  setvbuf(stdout, nullptr, _IOLBF, 0);  // kbench follows the log as it grows

  Verilated::commandArgs(argc, argv);
  Vsoc soc;
  soc.reset_vector = boot.origin;
  for (uint64_t cycle = 0; !has_halted; ++cycle) {
    soc.reset = cycle < 8;
    soc.clk = 0;
    soc.eval();
    soc.clk = 1;
    soc.eval();
  }
  soc.final();
  return exit_status;
}
