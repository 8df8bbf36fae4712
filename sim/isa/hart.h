// The core's architectural state, and what executing one instruction tells the timing model.
// Nothing in execution knows about time, except that mcycle reads `Hart::cycle`.
#ifndef KBENCH_SIM_ISA_HART_H_
#define KBENCH_SIM_ISA_HART_H_

#include <stdint.h>

#include "engine/list.h"
#include "engine/memory.h"
#include "isa/decode.h"

constexpr uint32_t kMaxVlen = 1024;
constexpr uint32_t kMaxVectorAccesses = kMaxVlen;  // eight registers of bytes

enum class Stop : uint8_t {
  kNone,
  kMpause,
  kToHost,
  kEbreak,
  kEcall,
  kIllegalInstruction,
  kFetchFault,
  kLoadFault,
  kStoreFault,
  kMisaligned,  // a load or store
  kRefused,     // for the reason in Hart::refusal
  kStackOverflow,
  kStrayWrite,
  kUntil,
  kWfi,
  kLoop,  // one that changes nothing
  kPoll,  // the same, but that it waits for memory to change
  kTimeout,
};

struct Access {
  uint32_t address;
  uint32_t length;
  const Region* region;
};

// The memory that a vector instruction touched, in order.
struct VectorEffect {
  uint32_t access_count;
  bool is_store;                        // set only by a core's own instructions
  Access accesses[kMaxVectorAccesses];  // neighbouring elements may be given as one
};

struct Effect {
  uint32_t next_pc;
  bool is_taken;      // for a branch
  Access access;      // for a scalar load or store
  uint32_t dividend;  // for a divide: its magnitude, or all ones if the divisor is 0

  uint64_t signature, fetch_signature;  // what the core's own hooks gave; see engine/core.h
};

// The counts at one read of mcycle.
struct Mark {
  uint64_t cycle, retired, vectors;
};

// A place where the real core departs from the specification, which the simulator follows.
struct Erratum {
  const char* name;  // a literal, which kbench's table of cores explains
  uint32_t pc;
};

struct Hart {
  Isa isa;
  uint32_t pc;
  uint32_t x[kDiscard + 1];
  uint32_t f[32];
  alignas(16) uint8_t v[32 * kMaxVlen / 8];  // register n starts at byte n * vlen / 8

  uint32_t fflags, frm;
  uint32_t vl, vtype = 1u << 31, vstart, vxrm, vxsat;
  uint32_t mstatus = 0x1800, mtvec, mscratch, mepc, mcause, mtval, mie;

  // The run loop sets these before a CSR instruction. Writing a counter moves its offset.
  uint64_t cycle, retired;
  uint64_t cycle_offset, retired_offset;
  uint64_t held;  // cycles for which custom hardware has held the core, and that now() lacks

  // Reads of mcycle are marked if they return into this range. Only the last few are kept.
  uint32_t marked_start, marked_size;
  static constexpr uint32_t kMarks = 8;
  Mark marks[kMarks];
  uint32_t mark_count;
  uint64_t vectors;  // how many vector instructions have run

  uint32_t tohost = 1;  // an address that no word has, unless the program has the symbol
  uint32_t fault_address;
  static constexpr uint32_t kNoReservation = 1;
  uint32_t reservation = kNoReservation;  // the address of the last lr.w
  VectorEffect vector_effect;

  // The lowest that the stack pointer has been. The limit is 0 unless the job names a stack.
  uint32_t stack_limit, lowest_sp;
  [[gnu::always_inline]] bool OverflowsStack() {
    // Differences, since a large frame can take it below address 0.
    if (static_cast<int32_t>(x[kStackPointer] - lowest_sp) >= 0) [[likely]]
      return false;
    lowest_sp = x[kStackPointer];
    return stack_limit && static_cast<int32_t>(lowest_sp - stack_limit) < 0;
  }

  const char* refusal;  // a phrase for the user
  bool traps_misaligned = false;
  bool TrapsOn(uint32_t address, uint32_t length) const {
    return traps_misaligned && address % length;
  }

  Stop Refuse(const char* reason) {
    refusal = reason;
    return Stop::kRefused;
  }

  List<Erratum> errata;  // each place once
  void NoteErratum(const char* name, uint32_t at) {
    for (const Erratum& known : errata) {
      if (known.pc == at && known.name == name) return;
    }
    errata.Push({name, at});
  }
};

// Each executes one instruction of its kind, and leaves the pc to the caller.
Stop ExecuteAtomic(const Instruction& in, Hart& hart, Memory& memory, Access& access);
Stop ExecuteCsr(Hart& hart, uint32_t word);
Stop ExecuteFloat(Hart& hart, uint32_t word);

#endif  // KBENCH_SIM_ISA_HART_H_
