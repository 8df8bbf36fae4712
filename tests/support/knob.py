"""A kernel of the user's whose cost is set by the macro TURNS, wherever that comes from."""

from pathlib import Path

from kbench.runtimes.builtin.starter import new_kernels

_RUN = "{ Kernel<"


def knob_kernel(model, prelude, folder="mine"):
    [path] = new_kernels("SOFTMAX", model, folder)
    text = path.read_text()
    assert _RUN in text
    spin = '{ for (int i = 0; i < TURNS; ++i) asm volatile("nop"); Kernel<'
    path.write_text(f"{prelude}\n{text.replace(_RUN, spin)}")
    return path


def set_turns(header, turns):
    header = Path(header).absolute()
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_text(f"#define TURNS {turns}\n")
    return header
