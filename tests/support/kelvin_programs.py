"""Random loops for Kelvin, which hit and miss all three caches, with SIMD work in between."""

import random

# vadd, vld, vld.p.m, vst.m, flushall and flushat, with any address in x9.
_SIMD = (0x00206000, 0x0004811F, 0x1004813F, 0x2004813F, 0x26000077, 0x26048077)


def _instruction(chance: random.Random, is_calm: bool) -> str:
    d, a, b = (f"x{chance.randrange(10, 18)}" for _ in range(3))
    offset = chance.choice((0, 4, 30, chance.randrange(2000)))
    common = [
        f"add {d}, {a}, {b}",
        f"addi {d}, {a}, {offset}",
        f"{chance.choice(('mul', 'mul', 'divu', 'rem'))} {d}, {a}, {b}",
        f"{chance.choice(('lw', 'lb'))} {d}, {offset}(x9)",
        f"{chance.choice(('sw', 'sb'))} {a}, {offset}(x9)",
        f"andi x5, x31, {chance.randrange(8)}; beqz x5, 2f; xor {d}, {a}, x31; 2:",
        f"{chance.choice(('jal', 'call'))} f_{chance.randrange(8)}",
    ]
    rare = [
        f"slli x5, x31, {chance.randrange(12)}; add x9, x8, x5",
        f".word {chance.choice(_SIMD)}",
        chance.choice(("fence", "fence.i", f"csrr {d}, mcycle")),
    ]
    return chance.choice(common if is_calm else common * 2 + rare)


def kelvin_program(chance: random.Random, loops: int) -> str:
    """For sections .text and .data, and a symbol `far` with 256 KiB behind it."""
    lines = [".globl _start; _start: la x8, far; mv x9, x8"]
    for _ in range(loops):
        is_calm = chance.random() < 0.5
        body = [_instruction(chance, is_calm) for _ in range(chance.choice((3, 10, 30, 150)))]
        lines += [
            f"li x31, {chance.randrange(2, 60)}; 1:",
            *body,
            "addi x31, x31, -1; bnez x31, 1b",
        ]
    lines.append("csrr x30, mcycle; li x1, 1; sw x1, tohost, x30")
    for number in range(8):
        lines += [
            f".skip {4 * chance.randrange(300)}; .type f_{number}, @function; f_{number}:",
            *["addi x10, x10, 1"] * chance.randrange(12),
            f"ret; .size f_{number}, . - f_{number}",
        ]
    return "\n".join([*lines, ".data; tohost: .word 0", ""])
