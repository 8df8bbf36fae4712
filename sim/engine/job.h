// A job is a text file of lines, each a key and its values. Numbers are as strtoul reads them.
//
//   extension NAME                        m, f, zbb, zve32x, or zve32f, which brings f and zve32x
//                                         or a part of M, A or C: zmmul, zaamo, zalrsc, zca, zcf
//   vlen BITS
//   core NAME                             a folder of cores/; with none, instructions are counted
//   parameter SECTION.KEY VALUE           all that the core has are needed
//   region ORIGIN SIZE IS_ON_BUS WAIT IS_ITCM
//   alias ORIGIN                          a second address for the last region
//   uart ORIGIN SIZE DATA STATUS IDLE     see Uart
//   instruction OPCODE CYCLES LIBRARY     a model of the user's; see engine/custom_hardware.h
//   device ORIGIN SIZE CYCLES LIBRARY     the same
//   patience MILLISECONDS                 how long one call of such a model may take
//   load ADDRESS FILE
//   entry ADDRESS
//   tohost ADDRESS                        a word whose being written ends the run
//   log ADDRESS SIZE                      a 32-bit length and then text, copied to stdout
//   dump ADDRESS WORDS                    to give in the outcome
//   mark ADDRESS SIZE                     a function whose calls to read mcycle the outcome gives
//   stack START END                       the run stops if the stack pointer goes below START
//   guard ADDRESS WORDS PAINT             see RunGuarded in engine/simulate.h
//   from ADDRESS                          the outcome says what had run when the pc first got there
//   until ADDRESS                         the run stops when the pc gets there, after `from`
//   idle                                  and at wfi, and at a loop that changes nothing
//   timeout MILLISECONDS                  and soon after this much of the host's time
//   trace ADDRESS FILE                    from when the pc first gets there; see trace/tracer.h
//   brief                                 the trace has no `pc` lines, which are most of it
//   whole                                 the trace is cut only at `from` and at the stop
//   function ADDRESS SIZE                 for the trace; where they overlap, the last one counts
//   loop NAME                             `blocks`, the default, or `plain`, which is the reference
//   audit                                 the block loop checks its core; see engine/audit.h
//   memo BYTES                            the block loop starts its table afresh at about this size
//
// The outcome is a file of the same form: stop, pc, address, instructions, cycles, x, f, v and a
// line for each erratum, each mark and each dump. After a stop by tohost, one gives that word,
// and after a refusal, one gives the reason. With a stack, `stack` gives the most bytes of it that
// the stack pointer took. Once `from` is reached, `skipped` gives the instructions and the cycles
// before it.
#ifndef KBENCH_SIM_ENGINE_JOB_H_
#define KBENCH_SIM_ENGINE_JOB_H_

#include <stdio.h>

#include "engine/bounds.h"
#include "engine/custom_hardware.h"
#include "engine/list.h"
#include "engine/parameters.h"
#include "isa/hart.h"

constexpr int kMaxDumps = 256;

struct Span {
  uint32_t address, size;
};

struct Job {
  Hart hart = {};
  Memory memory;
  CustomHardware custom;
  const char* core = nullptr;
  List<GivenParameter> parameters;
  Bounds bounds;
  uint32_t timeout_milliseconds = 0;
  Span log = {}, guard = {};
  uint32_t guard_paint = 0, stack_end = 0;
  Span dumps[kMaxDumps] = {};
  int dump_count = 0;
  FILE* trace = nullptr;
  uint32_t trace_from = 0;
  List<Span> functions;
  bool is_brief = false, is_whole = false, is_plain = false, is_audited = false;
  uint32_t memo_bytes = 128 << 20;
};

// Each prints a line and exits with status 2 if it cannot.
void ReadJob(const char* path, Job& job);
void WriteOutcome(const char* path, Job& job, Stop stop, uint64_t cycles);

// Prints what the log has gained since its first `copied` bytes, and adds that to `copied`.
void CopyLog(Job& job, uint32_t& copied);

#endif  // KBENCH_SIM_ENGINE_JOB_H_
