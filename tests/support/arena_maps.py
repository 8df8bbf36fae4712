"""A model with every kind of buffer, and what an image really does with its arena."""

import re
import subprocess

import numpy as np

from kbench.builder.elf import Elf
from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from kbench.runners.spike import command

_UNIT = Quantization((1 / 64,), (0,))
_STEP = re.compile(r"^core +0: 3 0x(\w+) \(0x\w+\)(.*)$", re.MULTILINE)
_WRITE = re.compile(r" x(1|2|10) +0x(\w+)")  # of the return address, the stack pointer or a0


def stateful_graphs(name="features"):
    """A convolution, whose output goes through a variable and an IF. No size is aligned."""
    main, branch = GraphBuilder(), GraphBuilder()
    source = main.input((1, 3, 3, 5), "int8", _UNIT, "input")
    weights = np.random.RandomState(0).randint(-127, 128, (9, 3, 3, 5)).astype(np.int8)
    kind = (1, 3, 3, 9), "int8", _UNIT
    features, handle = main.tensor(*kind, name), main.tensor((), "resource")
    main.add(
        "CONV_2D",
        [
            source,
            main.constant(weights, Quantization((1 / 512,), (0,))),
            main.constant(np.zeros(9, np.int32), Quantization((1 / 64 / 512,), (0,))),
        ],
        [features],
        padding=0,
        stride_w=1,
        stride_h=1,
        dilation_w_factor=1,
        dilation_h_factor=1,
        fused_activation_function=0,
    )
    main.add("VAR_HANDLE", [], [handle], container="", shared_name="kept")
    main.add("ASSIGN_VARIABLE", [handle, features], [])
    main.add("READ_VARIABLE", [handle], [read := main.tensor(*kind)])
    inputs, output = [main.constant(np.array([True])), read], main.tensor(*kind)
    main.add("IF", inputs, [output], then_subgraph_index=1, else_subgraph_index=1)
    branch.add("RELU", [branch.input(*kind)], [rectified := branch.tensor(*kind)])
    return [main.finish([output]), branch.finish([rectified])]


def calls_on_spike(image, pattern):
    """For each call of a function whose symbol fits: the match, its first argument, its result,
    and the offsets in the arena that it loads from or stores to."""
    elf = Elf(image.elf)
    arena = elf.section_span(".arena")
    entries = {s.address: m for s in elf.symbols() if (m := re.fullmatch(pattern, s.name))}
    spike, *words = command(image, image.folder)
    trace = image.folder / "trace.txt"
    words = [spike, "--log-commits", f"--log={trace}", *words]
    subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=True)
    registers, call = {}, None
    for pc, effects in _STEP.findall(trace.read_text()):
        if call and (int(pc, 16), registers[2]) == call[0]:
            yield call[1], call[2], registers[10], call[3]
            call = None
        if not call and int(pc, 16) in entries:
            call = (registers[1], registers[2]), entries[int(pc, 16)], registers[10], set()
        for number, value in _WRITE.findall(effects):
            registers[int(number)] = int(value, 16)
        if call:
            addresses = (int(address, 16) for address in re.findall(r"mem 0x(\w+)", effects))
            call[3].update(address - arena.start for address in addresses if address in arena)
