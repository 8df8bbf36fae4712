"""Seeded random programs of loops and calls, in which a pipeline's states recur.

They mix the cases of `random_programs`, some of which trap, with short runs of instructions on a
few registers, which wait for each other. x30 is scratch, and x31 counts a loop.
"""

from support.random_programs import DATA_BYTES, Generator

UART = 0x1000_0000
_FUNCTIONS = 6

# x8 points to the data and moves, x9 to the code, and x18 to the far memory.
_SCALAR = (
    *("add {x}, {y}, {z}", "addi {x}, {y}, {n}", "mul {x}, {y}, {z}", "div {x}, {y}, {z}"),
    *("lw {x}, {n}({p})", "lbu {x}, {n}({p})", "sw {x}, {n}({w})", "sh {x}, {n}({w})"),
    *("flw f{i}, {n}({p})", "fsw f{i}, {n}({w})", "fadd.s f{i}, f{j}, f{i}, rne"),
    *("fdiv.s f{i}, f{j}, f{i}, rne", "fcvt.w.s {x}, f{i}, rtz", "addi x8, x8, {i}"),
    *("andi x30, x31, {i}; beqz x30, 1f; addi {x}, {y}, 1; 1:", "blt {x}, {y}, 1f; 1:"),
    *("csrr {x}, mcycle", "csrr {x}, minstret", "fence", ".insn r 0x0B, 0, 0, {x}, {y}, x0"),
    *(f"li x30, {UART}; sb {{x}}, 0(x30); lbu {{y}}, 5(x30)", "amoadd.w {x}, {y}, (x18)"),
)
_VECTOR = (
    *("vsetvli {x}, x31, e{e}, m{m}", "vsetvli {x}, x0, e{e}, m{m}", "vmv.x.s {x}, {a}"),
    *("vle{e}.v {a}, ({p})", "vse{e}.v {a}, ({w})", "vlse{e}.v {a}, ({p}), x31"),
    *("vle{e}.v {a}, ({p}), v0.t", "vlseg2e{e}.v {a}, ({p})", "vsseg2e{e}.v {a}, ({w})"),
    *("vadd.vv {a}, {b}, {c}", "vmacc.vx {a}, {x}, {b}", "vdivu.vv {a}, {b}, {c}"),
    *("vredsum.vs {a}, {b}, {c}", "vmslt.vx v0, {a}, {x}", "vslidedown.vx {a}, {b}, x31"),
    *("vrgather.vv v4, {a}, {b}", "vcompress.vm v4, {a}, v0", "vcpop.m {x}, v0"),
    *("vfmacc.vf {a}, f{i}, {b}", "vfdiv.vv {a}, {b}, {c}", "vfredosum.vs {a}, {b}, {c}"),
)


class LoopGenerator(Generator):
    def program(self, loops: int) -> str:
        """For sections .text and .data, and a symbol `far` in a third memory."""
        lines = [".globl _start; _start:"]
        for _ in range(loops):
            lines += self._loop(_FUNCTIONS)
        lines.append("csrr x30, mcycle; li x1, 1; sw x1, tohost, x30")
        for number in range(_FUNCTIONS):
            lines += [
                f".type f_{number}, @function; f_{number}: sw ra, saved + {8 * number}, x30",
                f"sw x31, saved + {8 * number + 4}, x30",
                *self._loop(number // 2),
                f"lw ra, saved + {8 * number}; lw x31, saved + {8 * number + 4}; ret",
                f".size f_{number}, . - f_{number}",
            ]
        lines += [
            ".option norvc; .balign 4; patched: nop; jr x30",
            f".data; tohost: .word 0; saved: .zero {8 * _FUNCTIONS}; .balign 64",
            f"data: .byte {','.join(map(str, self.data()))}",
        ]
        return "\n".join(lines) + "\n"

    def _loop(self, callees):
        pointers = f"la x8, data + {DATA_BYTES // 4}; la x9, _start; la x18, far"
        configuration = f"csrwi vstart, 0; vsetvli x30, x0, e{self.choice((8, 32))}, m2"
        vector_share = self.choice((0, 0, 0.3, 0.9))
        variety = self.choice((1, 2, 4, 20))  # few kinds keep one unit busy, and fill its queue
        scalar, vector = (self.sample(kinds, variety) for kinds in (_SCALAR, _VECTOR))
        body = []
        for _ in range(self.choice((1, 2, 4, 8, 16, 40))):
            luck = self.random()
            if luck < 0.04:
                (case,) = self.cases(1)
                body += [*case.setup, case.instruction, pointers, configuration]
            elif luck < 0.08 and callees:
                call = f"{self.choice(('jal', 'call'))} f_{self.randrange(callees)}"
                body += [call, pointers]
            else:
                body.append(self._fill(vector if self.random() < vector_share else scalar))
        passes = self.choice((1, 3, 10, 30) if callees == _FUNCTIONS else (1, 2, 5))
        ending = "addi x31, x31, -1; bgtz x31, 9b"
        return [pointers, configuration, f"li x31, {passes}; 9:", *body, ending]

    def _fill(self, templates):
        return self.choice(templates).format(
            **{name: f"x{self.choice((0, 10, 11, 12, 13))}" for name in "xyz"},
            **{name: f"v{self.choice((8, 16, 24))}" for name in "abc"},
            **{name: self.choice((1, 2, 10, 11)) for name in "ij"},
            n=self.choice((0, 4, self.randrange(64))),
            p=self.choice(("x8", "x8", "x9", "x18")),
            w=self.choice(("x8", "x8", "x18")),
            e=self.choice((8, 16, 32)),
            m=self.choice((1, 2, 4)),
        )
