#include "engine/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/console.h"
#include "engine/require.h"

namespace {

constexpr char kSpaces[] = " \r\n";
constexpr uint32_t kLogOverflowed = 1u << 31;

const char* Word() {
  const char* word = strtok(nullptr, kSpaces);
  Require(word, "a line of the job lacks a value");
  return word;
}

uint32_t Number() { return static_cast<uint32_t>(strtoul(Word(), nullptr, 0)); }

// The next line overwrites what Word gives.
const char* KeptWord() {
  const char* word = strdup(Word());
  if (!word) abort();
  return word;
}

void LoadFile(Memory& memory) {
  const uint32_t address = Number();
  const char* path = Word();
  FILE* file = fopen(path, "rb");
  Require(file && !fseek(file, 0, SEEK_END), "cannot read ", path);
  const uint32_t size = static_cast<uint32_t>(ftell(file));
  const Region* region = memory.Find(address, size);
  Require(region, "no region holds ", path);
  rewind(file);
  Require(fread(region->At(address), 1, size, file) == size, "cannot read ", path);
  fclose(file);
}

Span ReadSpan(Memory& memory, uint32_t unit, uint32_t extra) {
  const Span span = {Number(), Number()};
  Require(span.size < 1u << 30 && memory.Find(span.address, span.size * unit + extra),
          "a range is outside memory");
  return span;
}

Region ReadRegisters() {
  return {.origin = Number(),
          .size = Number(),
          .is_on_bus = true,
          .wait_states = 0,
          .index = kMaxRegions,
          .bytes = nullptr};
}

void AddExtension(const char* name, Isa& isa) {
  const struct {
    const char* name;
    bool& flag;
  } extensions[] = {{"m", isa.m},           {"f", isa.f},           {"zbb", isa.zbb},
                    {"zve32x", isa.zve32x}, {"zve32f", isa.zve32f}, {"zmmul", isa.zmmul},
                    {"zaamo", isa.zaamo},   {"zalrsc", isa.zalrsc}, {"zca", isa.zca},
                    {"zcf", isa.zcf}};
  for (const auto& extension : extensions) {
    if (strcmp(name, extension.name)) continue;
    extension.flag = true;
    if (isa.zve32f) isa.f = isa.zve32x = true;
    return;
  }
  Require(false, "there is no extension ", name);
}

void ReadLine(const char* key, Job& job) {
  auto is = [&key](const char* name) { return !strcmp(key, name); };
  Isa& isa = job.hart.isa;
  if (is("extension")) {
    AddExtension(Word(), isa);
  } else if (is("vlen")) {
    isa.vlen = Number();
    Require(isa.vlen >= 32 && isa.vlen <= kMaxVlen, "vlen is out of range");
  } else if (is("core")) {
    job.core = KeptWord();
  } else if (is("parameter")) {
    job.parameters.Push({KeptWord(), Number()});
  } else if (is("region")) {
    const uint32_t origin = Number(), size = Number(), is_on_bus = Number(), wait = Number();
    const bool is_itcm = Number();
    Require(job.memory.Add(origin, size, is_on_bus, wait, is_itcm),
            "there is no room for a region");
  } else if (is("alias")) {
    const uint32_t origin = Number();
    Require(job.memory.AliasLast(origin), "an alias follows no region");
  } else if (is("uart")) {
    job.memory.uart = {ReadRegisters(), Number(), Number(), Number()};
  } else if (is("instruction")) {
    const uint32_t opcode = Number();
    Require(opcode < 128 && opcode % 4 == 3, "an opcode is out of range");
    isa.user_opcodes |= 1u << opcode / 4;
    job.custom.units.Push({opcode, {}, Number(), KeptWord()});
  } else if (is("device")) {
    job.custom.units.Push({0, ReadRegisters(), Number(), KeptWord()});
  } else if (is("patience")) {
    job.custom.patience_milliseconds = Number();
  } else if (is("load")) {
    LoadFile(job.memory);
  } else if (is("entry")) {
    job.hart.pc = Number();
  } else if (is("tohost")) {
    job.hart.tohost = Number();
  } else if (is("log")) {
    job.log = ReadSpan(job.memory, 1, 4);
  } else if (is("mark")) {
    job.hart.marked_start = Number();
    job.hart.marked_size = Number();
  } else if (is("stack")) {
    job.hart.stack_limit = Number();
    job.hart.lowest_sp = job.stack_end = Number();
  } else if (is("guard")) {
    job.guard = ReadSpan(job.memory, 4, 0);
    job.guard_paint = Number();
  } else if (is("dump")) {
    Require(job.dump_count < kMaxDumps, "there are too many dumps");
    job.dumps[job.dump_count++] = ReadSpan(job.memory, 4, 0);
  } else if (is("from")) {
    job.bounds.from = Number();
  } else if (is("until")) {
    job.bounds.until = Number();
  } else if (is("idle")) {
    job.bounds.stops_when_idle = true;
  } else if (is("timeout")) {
    job.timeout_milliseconds = Number();
  } else if (is("whole")) {
    job.is_whole = true;
  } else if (is("trace")) {
    job.trace_from = Number();
    const char* path = Word();
    Require((job.trace = fopen(path, "w")), "cannot write ", path);
  } else if (is("brief")) {
    job.is_brief = true;
  } else if (is("loop")) {
    key = Word();
    job.is_plain = is("plain");
    Require(job.is_plain || is("blocks"), "there is no loop ", key);
  } else if (is("audit")) {
    job.is_audited = true;
  } else if (is("memo")) {
    job.memo_bytes = Number();
  } else if (is("function")) {
    job.functions.Push({Number(), Number()});
  } else {
    Require(false, "there is no key ", key);
  }
}

void WriteWords(FILE* file, const char* key, const void* bytes, uint32_t count) {
  fputs(key, file);
  for (uint32_t i = 0; i < count; ++i) {
    uint32_t word;
    memcpy(&word, static_cast<const uint8_t*>(bytes) + 4 * size_t{i}, 4);
    fprintf(file, " %" PRIu32, word);
  }
  fputc('\n', file);
}

}  // namespace

void ReadJob(const char* path, Job& job) {
  FILE* file = fopen(path, "r");
  Require(file, "cannot read ", path);
  job.hart.isa.vlen = 128;
  for (char line[512]; fgets(line, sizeof(line), file);) {
    if (const char* key = strtok(line, kSpaces)) ReadLine(key, job);
  }
  fclose(file);
}

void CopyLog(Job& job, uint32_t& copied) {
  if (job.log.size) {
    const uint8_t* buffer = job.memory.Find(job.log.address, 4)->At(job.log.address);
    uint32_t length;
    memcpy(&length, buffer, 4);
    length &= ~kLogOverflowed;
    if (copied < length && length <= job.log.size) {
      copied += static_cast<uint32_t>(fwrite(buffer + 4 + copied, 1, length - copied, g_console));
    }
  }
  fflush(g_console);
}

void WriteOutcome(const char* path, Job& job, Stop stop, uint64_t cycles) {
  // In the order of Stop.
  const char* const kStops[] = {
      "none",        "mpause",     "tohost",      "ebreak",     "ecall",   "illegal",
      "fetch-fault", "load-fault", "store-fault", "misaligned", "refused", "stack-overflow",
      "stray-write", "until",      "wfi",         "loop",       "poll",    "timeout"};
  static_assert(sizeof(kStops) / sizeof(*kStops) == static_cast<int>(Stop::kTimeout) + 1);
  const Hart& hart = job.hart;
  Require(!job.trace || !(ferror(job.trace) || fclose(job.trace)), "cannot write the trace");
  FILE* file = fopen(path, "w");
  Require(file, "cannot write ", path);
  fprintf(file, "stop %s\npc %" PRIu32 "\naddress %" PRIu32 "\n", kStops[static_cast<int>(stop)],
          hart.pc, hart.fault_address);
  fprintf(file, "instructions %" PRIu64 "\ncycles %" PRIu64 "\n", hart.retired, cycles);
  WriteWords(file, "x", hart.x, 32);
  WriteWords(file, "f", hart.f, 32);
  WriteWords(file, "v", hart.v, hart.isa.vlen);
  if (const Region* region = job.memory.Find(hart.tohost, 4); region && stop == Stop::kToHost) {
    WriteWords(file, "tohost", region->At(hart.tohost), 1);
  }
  if (job.stack_end) fprintf(file, "stack %" PRIu32 "\n", job.stack_end - hart.lowest_sp);
  if (const Bounds& bounds = job.bounds; bounds.has_begun) {
    fprintf(file, "skipped %" PRIu64 " %" PRIu64 "\n", bounds.skipped_instructions,
            bounds.skipped_cycles);
  }
  if (stop == Stop::kRefused) fprintf(file, "reason %s\n", hart.refusal);
  for (const Erratum& erratum : hart.errata) {
    fprintf(file, "erratum %s %" PRIu32 "\n", erratum.name, erratum.pc);
  }
  for (uint32_t back = Hart::kMarks; back > 0; --back) {
    if (back > hart.mark_count) continue;
    const Mark& mark = hart.marks[(hart.mark_count - back) % Hart::kMarks];
    fprintf(file, "mark %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", mark.cycle, mark.retired,
            mark.vectors);
  }
  for (int i = 0; i < job.dump_count; ++i) {
    const Span span = job.dumps[i];
    WriteWords(file, "dump", job.memory.Find(span.address, 4 * span.size)->At(span.address),
               span.size);
  }
  Require(!fclose(file), "cannot write ", path);
}
