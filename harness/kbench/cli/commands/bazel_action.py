"""Private to the Bazel rules. Users keep a copy of the file that calls `repository`."""

import json
import logging
from pathlib import Path
from typing import Any

import click

from kbench.base.progress import LOGGER
from kbench.cli.options import table_options
from kbench.cli.output import complain, deliver
from kbench.config.options import Options, names_in, names_of


@click.group(name="bazel-action", hidden=True)
def bazel_action() -> None:
    """What kbench's Bazel rules run."""


@bazel_action.command()
@click.option("--tflm")
@click.option("--core-sim")
@click.option("--cannot-watch", is_flag=True)
def repository(tflm: str | None, core_sim: str | None, cannot_watch: bool) -> None:
    from kbench.workspace.repository import write_repository

    watched = write_repository(Path.cwd(), tflm, core_sim, cannot_watch)
    click.echo(json.dumps([str(path) for path in watched], ensure_ascii=False))


@bazel_action.command()
@click.argument("model")
@table_options([*names_of(Options), "output"])
@click.option("-D", "defines", multiple=True)
@click.option("--library-define", "library_defines", multiple=True)
@click.option("--library-include", "includes", multiple=True)
@click.option("--headers", type=Path)
@click.option("--kernels-file", "kernel_files", type=Path, multiple=True)
@click.option("--kernels-member", "members", multiple=True)
@click.option("--member-file", "member_files", multiple=True)
@click.option("--outside", type=Path)
@click.option("--prints-all", is_flag=True)
@click.option("--mimics-upstream", is_flag=True)
@click.option("--elf", type=Path)
@click.option("--bin", "flat", type=Path)
def build(**arguments: Any) -> None:
    from kbench.workspace.actions import build_image

    LOGGER.setLevel(logging.WARNING)  # Bazel shows whatever an action prints
    build_image(**arguments)


@bazel_action.command()
@click.argument("output", type=Path)
@click.argument("folder", type=Path)
@click.argument("host_images", type=Path, nargs=-1)
def archive(**arguments: Any) -> None:
    from kbench.workspace.actions import write_flash_archive

    write_flash_archive(**arguments)


@bazel_action.command()
@click.argument("folder", type=Path)
@table_options([name for name in names_in("bazel") if name not in names_of(Options)])
@click.option("--require-own-kernels", is_flag=True)
@click.option("--require-member", "require_members", type=int, multiple=True)
@click.option("--core-sim", type=Path)
def test(**arguments: Any) -> int:
    from kbench.workspace.actions import run_test

    result = run_test(**arguments)
    deliver(result, None, shows_all=True)
    return complain(result.failures)
