// One probe for each ISA extension; the host finds them by the lines that begin with `probe`.
// Nothing else in the self-test is built for more than the base ISA.

.macro probe name, needs
  .section .text.kbench_probe_\name, "ax"
  .balign 4
  .globl kbench_probe_\name
kbench_probe_\name:
  .option push
  .ifnb \needs
  .option arch, +\needs
  .endif
  li a1, 0x87654321
  li a2, 13
.endm

.macro end_probe
  .option pop
  li a0, 0
9:
  ret
.endm

// Returns its own address unless a3 holds `value`.
.macro expect value
  auipc a0, 0
  li t0, \value
  bne a3, t0, 9f
.endm

.macro binary operation, value
  \operation a3, a1, a2
  expect \value
.endm

.macro unary operation, value
  \operation a3, a1
  expect \value
.endm

.macro switch_units_on
  li t0, 0x6600  // mstatus.FS and mstatus.VS
  csrs mstatus, t0
.endm

.macro multiplications
  binary mul, 0xE02468AD
  binary mulh, 0xFFFFFFF9
  binary mulhu, 6
.endm

// 13 * 13 + 13, divided by 13.
.macro float_arithmetic width
  switch_units_on
  fcvt.\width\().w ft0, a2
  fmadd.\width ft1, ft0, ft0, ft0, rne
  fdiv.\width ft1, ft1, ft0, rne
  fcvt.w.\width a3, ft1, rtz
  expect 14
.endm

// The sum of the squares of 0 to 3, widened from 16 bits.
.macro vector_arithmetic
  switch_units_on
  vsetivli zero, 4, e16, m1, ta, ma
  vid.v v1
  vwmul.vv v2, v1, v1
  vsetivli zero, 4, e32, m2, ta, ma
  vmv.s.x v4, zero
  vredsum.vs v4, v2, v4
  vmv.x.s a3, v4
  expect 14
.endm

.macro vector_floats bits
  vsetivli zero, 1, e\bits, m1, ta, ma
  vmv.v.x v1, a2
  vfcvt.f.x.v v1, v1
  vfmul.vv v1, v1, v1
  vfcvt.x.f.v v1, v1
  vmv.x.s a3, v1
  expect 169
.endm

probe zicsr
  csrrw t1, mscratch, a1
  csrrw a3, mscratch, t1
  expect 0x87654321
end_probe

probe zifencei, zifencei
  fence.i
end_probe

probe zmmul, zmmul
  multiplications
end_probe

probe m, m
  multiplications
  binary div, 0xF6B9052A
  binary divu, 0x0A6A403D
  binary remu, 8
end_probe

probe a, a
  la t1, scratch
  sw a2, 0(t1)
  amoadd.w a3, a2, (t1)
  expect 13
  lr.w a3, (t1)
  sc.w t2, a2, (t1)
  expect 26
end_probe

// As numbers: an assembler that knows of C lets the linker compress the rest of the image.
probe c
  .half 0x86B2  // c.mv a3, a2
  .half 0x068A  // c.slli a3, 2
  expect 52
end_probe

probe f, f
  float_arithmetic s
end_probe

probe d, d
  float_arithmetic d
end_probe

probe zfh, zfh
  float_arithmetic h
end_probe

probe zba, zba
  binary sh1add, 0x0ECA864F
  binary sh3add, 0x3B2A1915
end_probe

// One of each kind, since early Kelvin cores have only the counts, min and max.
probe zbb, zbb
  unary clz, 0
  unary cpop, 13
  binary max, 13
  binary minu, 13
  binary andn, 0x87654320
  binary ror, 0x190C3B2A
  unary sext.b, 0x21
  unary zext.h, 0x4321
  unary orc.b, 0xFFFFFFFF
  unary rev8, 0x21436587
end_probe

probe zbs, zbs
  binary bset, 0x87656321
  binary bext, 0
end_probe

probe zbc, zbc
  clmul a3, a2, a2
  expect 0x51
end_probe

probe zicond
  .insn r 0x33, 5, 7, a3, a1, a2  // czero.eqz, which older assemblers lack
  expect 0x87654321
end_probe

probe zve32x, zve32x
  vector_arithmetic
end_probe

probe zve32f, zve32f
  vector_arithmetic
  vector_floats 32
end_probe

probe v, v
  vector_arithmetic
  vector_floats 64
end_probe

// Not an extension: it gives the bytes in a vector register.
  .section .text.kbench_probe_vlen, "ax"
  .balign 4
  .globl kbench_probe_vlen
kbench_probe_vlen:
  switch_units_on
  csrr a0, 0xC22  // vlenb
  ret

  .bss
  .balign 4
scratch:
  .zero 4
