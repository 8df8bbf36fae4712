"""Options that several commands share. Their defaults are the API's."""

from collections.abc import Callable
from typing import TypeVar

import click

from kbench.base import units

_SOURCE_ENDINGS = (".cc", ".cpp", ".c", ".S", ".h", ".hpp", ".inc")

_Command = TypeVar("_Command", bound=Callable[..., object])


class BuildCommand(click.Command):
    """Lets one `--source` take several files, as a shell's wildcard gives them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            is_more = words[-2:-1] == ["--source"] and word.endswith(_SOURCE_ENDINGS)
            words += ["--source", word] if is_more else [word]
        return super().parse_args(ctx, words)


def _together(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def apply(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


class _Quantity(click.ParamType[int]):
    name = "quantity"

    def __init__(self, parse: Callable[[str, str], int]) -> None:
        self._parse = parse

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return self._parse(param.opts[0].lstrip("-") if param else "", value)


_COUNT, _SIZE = _Quantity(units.parse_count), _Quantity(units.parse_size)


def basic_options(command: _Command) -> _Command:
    option = click.option
    return _together(
        option("--profile/--no-profile", default=None, help="Time each operator of one inference."),
        option("--target", metavar="T", help="A bundled name or a TOML file.  [default: iss]"),
        option("--iterations", type=int, metavar="N", help="Inferences to time.  [default: 3]"),
    )(command)


def build_options(command: _Command) -> _Command:
    option = click.option
    return _together(
        basic_options,
        option("--repeat", type=int, metavar="N", help="Inferences to profile.  [default: 1]"),
        option("--warmup", type=int, metavar="N", help="Inferences before those.  [default: 1]"),
        option("--runtime", metavar="NAME", help="builtin, or tflm.  [default: tflm if it is set]"),
        option("--kernels", metavar="K", help="reference, rvv, or a folder of your own."),
        option("--only", metavar="OPS", help="Only these operators: 7, 3-7, CONV_2D, or a list."),
        option(
            "--source", metavar="FILE...", multiple=True, help="Your C++, linked ahead of TFLM."
        ),
        option("--isa", metavar="ISA", help="In place of the target's, as rv32im_zve32x_zvl256b."),
        option("--arena", type=_SIZE, metavar="BYTES", help="Its size.  [default: what is needed]"),
        option("--input", metavar="FILE", help="A .npy, .npz or raw file.  [default: random]"),
        option("--seed", type=int, metavar="N", help="Seed of the random input.  [default: 0]"),
        option("--weights-in", metavar="REGION", help="[default: the fastest that has room]"),
        option("--arena-in", metavar="REGION", help="[default: the fastest that has room]"),
        option("--max-events", type=int, metavar="N", help="Profile rows, for a model that loops."),
        option("--tflm-lib", metavar="FILE", multiple=True, help="Your libtensorflow-microlite.a."),
        option("--tflm-include", metavar="DIR", multiple=True, help="Its tree, or header folders."),
        option("--toolchain", metavar="PREFIX", help="Your own GCC or Clang.  [default: zig]"),
        option("--opt", metavar="LEVEL", help="Optimisation: 0 to 3, s, z or g.  [default: 2]"),
        option("--cflags", metavar="FLAGS", help="More flags for the compiler and the linker."),
        option("-o", "--output", metavar="DIR", help="Build folder.  [default: in kbench-out/]"),
    )(command)


def swept_options(command: _Command) -> _Command:
    """The options of `kbench run`, of which each that takes a value may be repeated."""
    from kbench.cli.commands.run import run

    unswept = (
        "output",
        "save",
        "max_cycles",
        "max_arena",
        "require_kernels",
        "expect",
        "json_path",
    )
    for param in reversed(run.params):
        if not isinstance(param, click.Option) or param.name in unswept:
            continue
        if param.is_flag:
            names = "/".join([*param.opts, *param.secondary_opts])
            command = click.option(names, is_flag=True, default=None, help=param.help)(command)
        else:
            repeated = click.option(
                *param.opts, multiple=True, metavar=param.metavar, help=param.help
            )
            command = repeated(command)
    return command


def log_options(command: _Command) -> _Command:
    option = click.option
    return _together(
        option("--model", metavar="MODEL", help="Adds shapes and MACs, and proves a log whole."),
        option("--measure", metavar="M", help="A log's: cycles, instructions.  [default: ticks]"),
    )(command)


def budget_options(command: _Command) -> _Command:
    option = click.option
    return _together(
        option("--max-cycles", type=_COUNT, metavar="N", help="Exit 1 above this count: 40M."),
        option("--max-arena", type=_SIZE, metavar="BYTES", help="Exit 1 above this arena: 64KiB."),
        option("--clock", metavar="HZ", help="Shows the time per inference at this clock: 50MHz."),
    )(command)


expect_option = click.option(
    "--expect", metavar="RESULT", help="A simulator's result: shows cycles per instruction."
)

json_option = click.option(
    "--json", "json_path", metavar="FILE", help="Write the result; - makes it all of stdout."
)

timing_option = click.option(
    "--timing",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change a parameter of the cycle simulator.",
)

save_option = click.option(
    "--save", metavar="FILE", help="Write what --only picks as a .tflite, with its input beside it."
)
