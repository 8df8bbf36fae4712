#include "cores/coralnpu/vector_rows.h"

namespace coralnpu {
namespace {

// An access is `count` segments, each with an element for each field.
struct Layout {
  uint32_t count, fields, width, stride;
  uint32_t group_shift;  // log2 of the registers that a field takes
};

Layout LayoutOf(const VectorOperands& in) {
  const VectorWord word = in.word;
  const uint32_t width = word.is_indexed() ? in.width() : word.encoded_width() % 3;
  if (word.is_mask_bytes()) return {(in.hart.vl + 7) / 8, 1, 0, 1, 0};
  if (word.is_whole_registers()) {
    const uint32_t shift = __builtin_ctz(word.fields());
    return {in.register_bytes() << shift, 1, 0, 1, shift};
  }
  const bool is_strided = word.addressing() == VectorWord::kStrided;
  return {in.hart.vl, word.fields(), width,
          is_strided ? in.hart.x[word.vs2()] : word.fields() << width, in.GroupShift(width)};
}

}  // namespace

// The unit keeps a cell for each byte, in the order of the elements. In each step it looks at a
// window of one row's worth, asks for the row of the first, and moves on to the first cell that
// this leaves unserved. Here handshakes are taken to come one in each cycle.
class VectorRows::Walk {
 public:
  Walk(const VectorRows& rows, const VectorOperands& in, const Layout& layout, VectorWork& work)
      : rows_(rows),
        work_(work),
        window_(rows.p_.fetch_row_bytes),
        is_store_(in.word.is_store()),
        is_ordered_(IsOrdered(in, layout)),
        count_(uint32_t{work.parts} << in.register_shift) {
    const VectorWord word = in.word;
    const uint32_t element_shift = in.register_shift - layout.width;
    const uint32_t base = in.hart.x[word.vs1()];
    const bool shakes_hands = is_store_ || word.is_indexed() || word.is_masked();
    Cell* cell = cells_;
    for (uint32_t i = 0; cell < cells_ + count_; ++i) {
      const bool is_active = i < layout.count && (!word.is_masked() || in.IsActive(i));
      uint32_t address =
          base + (word.is_indexed() ? in.Element(word.vs2(), i, word.encoded_width() % 3)
                                    : i * layout.stride);
      for (uint32_t field = 0; field < layout.fields; ++field) {
        const uint8_t part = static_cast<uint8_t>((i >> element_shift) * layout.fields + field);
        const uint8_t known_from = shakes_hands ? (part + 1) << work.data_shift : 0;
        for (uint32_t byte = 0; byte < 1u << layout.width; ++byte)
          *cell++ = {address++, part, known_from, is_active};
        unserved_ += is_active << layout.width;
      }
    }
  }

  void Run() {
    while (unserved_) {
      const uint32_t end = lead_ + window_ < count_ ? lead_ + window_ : count_;
      bool is_window_known = true;
      uint32_t turn = turn_;
      for (uint32_t i = lead_; i < end; ++i) {
        is_window_known &= IsKnown(cells_[i]);
        if (IsKnown(cells_[i]) && cells_[i].known_from && cells_[i].part > turn)
          turn = cells_[i].part;
      }
      const uint32_t first = lead_;
      const bool asks = is_window_known && cells_[first].is_wanted;
      const uint32_t row = RowOf(cells_[first]);
      uint32_t cycles = 1;
      if (asks) {
        const Region* region = rows_.RegionOf(cells_[first].address);
        cycles = rows_.p_.RowCycles(*region);
        if (region->is_itcm && !is_store_) work_.itcm_cycles += cycles;
      } else {
        while (lead_ < end && IsKnown(cells_[lead_]) && !cells_[lead_].is_wanted) ++lead_;
      }
      if (asks || lead_ != first) work_.part[turn_ = turn].cycles += cycles;
      if (asks) is_ordered_ ? ServeInOrder(row, end) : ServeRow(row, end, now_ + cycles);
      now_ += cycles;
    }
  }

 private:
  struct Cell {
    uint32_t address;
    uint8_t part;
    uint8_t known_from;  // the cycle after its register's handshake
    bool is_wanted;
  };

  // A stride of 0 has to repeat the access, unless it is given as x0.
  static bool IsOrdered(const VectorOperands& in, const Layout& layout) {
    const uint32_t addressing = in.word.addressing();
    return addressing == VectorWord::kOrdered ||
           (addressing == VectorWord::kStrided && layout.stride == 0 && in.word.vs2() != 0);
  }

  bool IsKnown(const Cell& cell) const { return cell.known_from <= now_; }
  uint32_t RowOf(const Cell& cell) const { return cell.address & -window_; }
  uint64_t ByteOf(const Cell& cell) const { return uint64_t{1} << (cell.address & (window_ - 1)); }

  void Serve(Cell& cell) {
    cell.is_wanted = false;
    --unserved_;
    work_.part[cell.part].last_row_in = static_cast<uint16_t>(turn_);
    work_.part[cell.part].last_row_after = work_.part[turn_].cycles;
  }

  // Only neighbours share a row, and a repeated byte has its own turn (v_vloxei_same_e8m1).
  void ServeInOrder(uint32_t row, uint32_t end) {
    for (uint64_t bytes = 0; lead_ < end; ++lead_) {
      Cell& cell = cells_[lead_];
      if (!cell.is_wanted || RowOf(cell) != row || bytes & ByteOf(cell)) break;
      bytes |= ByteOf(cell);
      Serve(cell);
    }
    while (lead_ < end && !cells_[lead_].is_wanted) ++lead_;
  }

  // A load's row serves every cell that is known when it arrives, in any register
  // (v_vluxei_random_e8m4). A store's serves the window, and later writes to the same bytes.
  void ServeRow(uint32_t row, uint32_t end, uint32_t arrives) {
    const uint32_t first = lead_;
    while (lead_ < end && (!cells_[lead_].is_wanted || RowOf(cells_[lead_]) == row)) ++lead_;
    uint64_t bytes = 0;
    for (uint32_t i = first; i < count_; ++i) {
      Cell& cell = cells_[i];
      if (!cell.is_wanted || RowOf(cell) != row) continue;
      if (i < end) bytes |= ByteOf(cell);
      if (is_store_ && !(bytes & ByteOf(cell))) continue;
      // The next request goes out as the row arrives, so a late cell that leads asks again.
      const bool is_late = cell.known_from > now_;
      if (cell.known_from > arrives || (is_late && (is_store_ || i == lead_))) continue;
      Serve(cell);
    }
  }

  const VectorRows& rows_;
  VectorWork& work_;
  const uint32_t window_;
  const bool is_store_, is_ordered_;
  const uint32_t count_;
  Cell cells_[VectorWork::kMostParts * kMostRegisterBytes];
  uint32_t unserved_ = 0, lead_ = 0, now_ = 0;
  uint32_t turn_ = 0;  // the last part whose handshake a step has needed
};

const Region* VectorRows::RegionOf(uint32_t address) const {
  for (int i = 0; i < memory_.count(); ++i) {
    if (memory_.region(i).Holds(address, 1)) return &memory_.region(i);
  }
  return &memory_.uart.registers;  // or the access faults, and is never timed
}

const VectorWork& VectorRows::Of(const VectorOperands& in) {
  const VectorWord word = in.word;
  const Layout layout = LayoutOf(in);
  VectorWork* work = &work_;

  const uint32_t base = in.hart.x[word.vs1()];
  const Region* region = RegionOf(base);
  const int64_t to_last =
      int64_t{static_cast<int32_t>(layout.stride)} * (int64_t{layout.count} - 1);
  const uint64_t last = base + to_last;
  if (!word.is_indexed() && !word.is_masked() && last >> 32 == 0 &&
      region->Holds(static_cast<uint32_t>(last), layout.fields << layout.width)) {
    constexpr uint32_t kVdAndRs1 = 31 << 7 | 31 << 15;
    const Pattern pattern = {
        word.bits & ~kVdAndRs1,          in.hart.vl,   in.hart.vtype, layout.stride,
        base & (p_.fetch_row_bytes - 1), region->index};
    const uint32_t mixed = pattern.form + pattern.form / 8191 + (pattern.vl << 4) +
                           (pattern.vtype << 12) + pattern.stride * 0x10001 +
                           pattern.offset_in_row + (pattern.region << 20);
    Known& known = known_[mixed * 0x9E3779B1 >> (32 - kKnownBits)];
    if (known.pattern == pattern) return known.work;
    known.pattern = pattern;
    work = &known.work;
  }

  *work = {};
  const uint32_t parts = layout.fields << layout.group_shift;
  if (parts > VectorWork::kMostParts) return *work;  // it is illegal
  work->parts = work->priced_parts = static_cast<uint8_t>(parts);
  // A field's registers start at a multiple of the group that vtype asks for, whatever vl is.
  const int emul = in.lmul_shift() + static_cast<int>(layout.width - in.width());
  work->field_shift = layout.fields > 1 && emul > 0 ? emul : 0;
  if (word.is_indexed()) {
    const uint32_t index_group_shift = in.GroupShift(word.encoded_width());
    if (index_group_shift > layout.group_shift) {
      work->data_shift = index_group_shift - layout.group_shift;
    } else {
      work->index_shift = layout.group_shift - index_group_shift;
    }
  }
  Walk(*this, in, layout, *work).Run();
  return *work;
}

}  // namespace coralnpu
