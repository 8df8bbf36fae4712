// The timing of instruction fetch. The unit asks for one row after another, and a few can be under
// way or waiting for room in the instruction buffer. It cannot take a request back, so a jump's
// target has to wait for whatever was asked for in vain.
#ifndef KBENCH_SIM_CORES_CORALNPU_FETCH_UNIT_H_
#define KBENCH_SIM_CORES_CORALNPU_FETCH_UNIT_H_

#include "cores/coralnpu/decoded.h"
#include "cores/coralnpu/parameters.h"
#include "cores/coralnpu/releases.h"

namespace coralnpu {

class FetchUnit {
 public:
  explicit FetchUnit(const Parameters& p)
      : depth_(p.fetch_rows_ahead + 1),
        after_waiting_(p.fetch_after_waiting),
        flush_(p.fetch_flush),
        buffer_entries_(p.fetch_buffer_entries) {}

  // Gives the cycle in which `row` enters the buffer: when it has arrived, and all of it fits.
  [[gnu::always_inline]] Time Fetch(Row row, const Region& code, uint32_t row_cycles) {
    if (code.is_itcm) next_request_ = Later(next_request_, itcm_ready_);
    const Time entered = Later(Arrival(Request(row_cycles)), Fits(row, 0));
    Enter(row, entered, row_cycles);
    return entered;
  }

  // An instruction has dispatched, and so leaves the buffer.
  void Release(Time dispatched) { buffer_.Push(dispatched + 1); }

  // `in` has dispatched and goes elsewhere than predicted, with `unused` instructions of its row
  // behind it. Until that is known, fetch goes on down the wrong path (ext_code_br_taken_late).
  void Flush(const Decoded& in, const Region& code, Time dispatched, uint32_t unused,
             uint32_t row_cycles) {
    const Time restart = Later(dispatched + flush_, depth_ + 1) - depth_, known = restart - 1;
    for (const Row row : in.rows_predicted) {
      if (next_request_ >= known || unused + row.supply > buffer_entries_) break;
      const Time answered = Request(row_cycles);
      const Time entered = Later(Arrival(answered), Fits(row, unused));
      if (entered >= known) {
        Drop(answered, known);
        break;
      }
      Enter(row, entered, row_cycles);
      unused += row.supply;
    }
    DropRequestsBefore(known, row_cycles);
    // The ITCM is not ready in the cycle after an address on the bus (ext_code_alu, as it returns).
    if (code.is_on_bus) itcm_ready_ = next_request_ + 1;
    next_request_ = Later(next_request_, restart);
  }

  // A load goes first if it needs fetch's port: the ITCM's for all its `cycles`
  // (itcm_1_lw_then_br_taken), and the bus's only to send the address (ext_code_loop_mac).
  [[gnu::always_inline]] void GiveWay(const Region& code, const Region& data, Time from,
                                      uint32_t cycles) {
    if (!(code.is_itcm && data.is_itcm) && !(code.is_on_bus && data.is_on_bus)) return;
    for (int i = 1; i < kLoans; ++i) loans_[i - 1] = loans_[i];
    loans_[kLoans - 1] = {from, from + (data.is_itcm ? cycles : 1)};
  }

  void VisitState(StateVisitor& state);

 private:
  struct Loan {
    Time from, until;
  };
  // The loads that the instruction buffer and the load/store queue hold between them.
  static constexpr int kLoans = 12;

  // Gives the cycle in which memory answers.
  [[gnu::always_inline]] Time Request(uint32_t row_cycles) {
    Time asked = Later(next_request_, rows_.Back(depth_));
    if (asked < loans_[kLoans - 1].until) {
      for (const Loan& loan : loans_) {
        if (loan.from <= asked && asked < loan.until) asked = loan.until;
      }
    }
    next_request_ = asked + row_cycles;
    return next_request_ - 1;
  }

  Time Arrival(Time answered) const { return Later(answered + depth_, rows_.Back(1) + 1); }

  // `unused` instructions in the buffer will never dispatch.
  Time Fits(Row row, uint32_t unused) const {
    return buffer_.Back(buffer_entries_ - unused - row.supply + 1);
  }

  [[gnu::always_inline]] void Enter(Row row, Time entered, uint32_t row_cycles) {
    rows_.Push(entered);
    if (!row.ends_in_jump) return;
    DropRequestsBefore(entered, row_cycles);
    next_request_ = next_request_ > entered ? next_request_ - 1 + after_waiting_ : entered;
  }

  void Drop(Time answered, Time known) {
    rows_.Push(Later(Later(answered, rows_.Back(1)) + 1, known));
  }

  // They run to their end, which over the bus takes up to a row's time (ext_code_br_taken).
  void DropRequestsBefore(Time known, uint32_t row_cycles) {
    while (next_request_ < known) Drop(Request(row_cycles), known);
  }

  const uint32_t depth_;  // rows that it can hold, and cycles from an answer to the buffer
  const uint32_t after_waiting_, flush_, buffer_entries_;

  Time next_request_ = 0, itcm_ready_ = 0;
  Releases rows_;  // when each entered the buffer, or was dropped
  Releases buffer_;
  Loan loans_[kLoans] = {};  // the oldest first
};

}  // namespace coralnpu

#endif  // KBENCH_SIM_CORES_CORALNPU_FETCH_UNIT_H_
