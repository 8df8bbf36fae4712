#include "cores/kelvin/simd_work.h"

namespace kelvin {
namespace {

using enum SimdOp;

RegisterSet Run(uint32_t first, uint32_t count = 1) {
  return ((RegisterSet{1} << count) - 1) << first;
}

void Add(SimdWork& work, RegisterSet reads, RegisterSet writes) {
  work.steps[work.step_count++] = {reads, writes, 0, 0, 0};
}

void PlanLanes(SimdWork& work, const SimdWord& s) {
  const uint32_t n = s.count;
  const bool multiplies = s.op == kVmul || s.op == kVmuls || s.op == kVmulh || s.op == kVdmulh;
  work.takes_both_alus = true;
  if (n > 1 && s.has_scalar && (multiplies || s.op == kVmv)) {
    return Add(work, Run(s.vs1, n), Run(s.vd, n));
  }
  if (s.op == kVslidehn) return Add(work, Run(s.vs1, n) | Run(s.vs2), Run(s.vd, n));
  if (s.op == kVslidehp) return Add(work, Run(s.vs1 + 3u) | Run(s.vs2, n), Run(s.vd, n));
  work.takes_both_alus = s.first_sources() == 4;
  const bool reads_result = s.op == kVadd3 || s.op == kVmacc || s.op == kVmadd || s.op == kVsel;
  const bool reads_pairs = n > 1 && (s.op == kVevn || s.op == kVodd || s.op == kVevnodd);
  if (reads_pairs) work.unguarded = Run(s.vs2 + 1u, 3);
  for (uint32_t i = 0; i < n; ++i) {
    RegisterSet reads = s.has_scalar ? 0 : Run(s.vs2 + i), writes = 0;
    for (uint32_t j = 0; j < s.first_sources(); ++j) reads |= Run(s.vs1 + j * n + i);
    for (uint32_t j = 0; j < s.results(); ++j) writes |= Run(s.vd + j * n + i);
    if (reads_result) reads |= Run(s.vd + i);
    if (reads_pairs) reads = Run((i < 2 ? s.vs1 : s.vs2) + i % 2 * 2, 2);
    Add(work, s.op == kVdup ? 0 : reads, s.op == kVzip ? Run(s.vd + 2 * i, 2) : writes);
  }
}

}  // namespace

void SimdWork::Plan(const SimdWord& s, Command command, const VectorEffect& effect) {
  op = s.op;
  unit = kFirstAlu;
  takes_both_alus = false;
  is_store = s.is_store();
  step_count = next_step = 0;
  writes = unguarded = 0;
  if (s.is_access()) {
    unit = kAccessUnit;
    for (uint32_t i = 0; i < effect.access_count; ++i) {
      const RegisterSet used = Run(s.vd + (op == kVstq ? i / 4 : i));
      steps[step_count++] = {is_store ? used : 0, is_store ? 0 : used, 0,
                             effect.accesses[i].address, effect.accesses[i].length};
    }
  } else if (op == kAconv) {
    unit = kEngine;
    const uint32_t count = command.stop() - command.start() + 1;
    for (uint32_t i = 0; i < count; ++i) Add(*this, Run(s.vs1, 8) | Run(s.vs2 + i, count - i), 0);
  } else if (op == kAcset || op == kActr) {
    unit = kEngine;
    for (uint32_t i = 0; i < 8; ++i) {
      Add(*this, op == kActr ? Run(s.vs1, 8) : Run(s.vs1 + i, 8 - i), 0);
    }
  } else if (op == kVcget) {
    unit = kEngine;
    Add(*this, 0, Run(kAccumulatorRegister, 8));
  } else if (op == kAdwinit) {
    takes_both_alus = true;
    Add(*this, Run(s.vs1, 4), 0);
  } else if (op == kAdwconv || op == kVdwconv) {
    takes_both_alus = true;
    RegisterSet sources = Run(s.vs2, 3);
    for (uint32_t tap = 0; tap < 3; ++tap) sources |= Run(s.vs1 + command.TapRegister(tap));
    Add(*this, sources, op == kVdwconv ? Run(s.vd, 4) : 0);
  } else {
    PlanLanes(*this, s);
  }
  RegisterSet held = 0;
  for (uint32_t i = step_count; i--;) {
    steps[i].held = held |= steps[i].reads;
    writes |= steps[i].writes;
  }
}

}  // namespace kelvin
