// For assembly. `trap_ramp NAME` goes just before a trap handler, and NAME then goes in mtvec.
//
// Ibex rounds mtvec down to 256 bytes, and enters 4 bytes further on for each interrupt number up
// to 31. The ramp is no-ops at all of those addresses. To align the handler instead would align
// all the code, and so move the entry point from the start of its region.
// clang-format off
.macro trap_ramp name
  .balign 4
  .fill 63, 4, 0x00000013
\name:
  .fill 31, 4, 0x00000013
.endm
