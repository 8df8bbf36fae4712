import shlex

import click

from kbench.base.errors import InputError
from kbench.base.text import printable


@click.group()
def kernel() -> None:
    """Write kernels of your own."""


@kernel.command()
@click.argument("operator")
@click.option(
    "--for",
    "model",
    metavar="MODEL",
    required=True,
    help="The model whose operator the kernel is for.",
)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    help="The folder to write, which you then give to --kernels.",
)
@click.option(
    "--target", metavar="T", help="The kernel's target. For Kelvin, the kernel uses its SIMD unit."
)
@click.option(
    "--instruction",
    is_flag=True,
    help="Start from a custom instruction, and also write its C++ model and a target that has it.",
)
@click.option(
    "--signature", metavar="NAME", help="Which entry point to use, in a model that has several."
)
def new(
    operator: str,
    model: str,
    output: str,
    target: str | None,
    instruction: bool,
    signature: str | None,
) -> None:
    """Write a working kernel for OPERATOR, such as CONV_2D, to start from."""
    from kbench.runners.catalog import RUNNERS
    from kbench.runtimes.builtin.instruction_starter import new_instruction
    from kbench.runtimes.builtin.starter import new_kernels
    from kbench.target.loader import load_target

    machine = None if target is None else load_target(target)
    if not instruction:
        written = new_kernels(operator, model, output, machine, signature)
        needs_cyclesim = machine and RUNNERS[machine.runner].lacks_simd_of(machine)
    elif target and machine:
        target_file, written = new_instruction(operator, model, output, target, signature)
        target, needs_cyclesim = str(target_file), machine.runner != "cyclesim"
    else:
        raise InputError("--instruction needs a core to add it to; give one, as --target vexriscv")
    for path in written:
        click.echo(printable(f"Wrote {path}"))
    flags = {
        "--profile": model,
        "--target": target,
        "--runner": "cyclesim" if needs_cyclesim else None,
        "--signature": signature,
        "--kernels": output,
    }
    words = [word for flag, value in flags.items() if value for word in (flag, value)]
    click.echo(printable(f"Try it: kbench run {shlex.join(words)}"))
