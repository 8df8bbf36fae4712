// Copying and filling runs of bytes. A register costs its cycle even where it holds nothing, so
// each run takes the smallest group that it fits.
#ifndef KBENCH_BUILTIN_KERNELS_RVV_RUNS_H_
#define KBENCH_BUILTIN_KERNELS_RVV_RUNS_H_

#include "builtin/kernels/rvv/lanes.h"

namespace kbench {

namespace runs {

[[gnu::always_inline]] inline void CopyLong(const uint8_t* from, uint8_t* to, size_t bytes) {
  while (bytes > 0) {
    const size_t vl = __riscv_vsetvl_e8m8(bytes);
    __riscv_vse8(to, __riscv_vle8_v_u8m8(from, vl), vl);
    bytes -= vl, from += vl, to += vl;
  }
}

// Calls use(copy), where copy(from, to) moves `bytes`, of which there is at least one.
template <typename Use>
[[gnu::always_inline]] inline void WithCopier(size_t bytes, Use use) {
  if (bytes <= __riscv_vsetvlmax_e8m2()) {
    use([bytes](const uint8_t* from, uint8_t* to) {
      __riscv_vse8(to, __riscv_vle8_v_u8m2(from, bytes), bytes);
    });
  } else if (bytes <= __riscv_vsetvlmax_e8m4()) {
    use([bytes](const uint8_t* from, uint8_t* to) {
      __riscv_vse8(to, __riscv_vle8_v_u8m4(from, bytes), bytes);
    });
  } else {
    use([bytes](const uint8_t* from, uint8_t* to) { CopyLong(from, to, bytes); });
  }
}

// The two may overlap if `to` is the lower.
[[gnu::always_inline]] inline void Copy(const void* from, void* to, size_t bytes) {
  CopyLong(static_cast<const uint8_t*>(from), static_cast<uint8_t*>(to), bytes);
}

}  // namespace runs

}  // namespace kbench

#endif  // KBENCH_BUILTIN_KERNELS_RVV_RUNS_H_
