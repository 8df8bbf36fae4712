"""Prints the manual's page of commands, from the command line's own definitions.

python scripts/commands_page.py > docs/reference/commands.md
"""

import inspect
import re
import textwrap
from collections.abc import Iterator

import click

from kbench.cli import cli
from kbench.config.options import table

_INTRODUCTION = """\
# Commands

This page lists every kbench command with its arguments and flags. `kbench COMMAND --help` prints
the same facts. Many commands share the options of `kbench run`, which [Options](options.md)
explains, so this page only names those. [The words](../start/words.md) defines the terms.

A command exits with 0 when all is well, with 1 when a measurement fails a check, with 2 for bad
input, and with 3 when a build or a run fails.

`make generated` writes this page from `harness/kbench/cli/commands/`."""
_WIDTH = 100


def _commands(parent: click.Context, group: click.Group) -> Iterator[click.Context]:
    for name, command in sorted(group.commands.items()):
        context = click.Context(command, parent, name)
        if command.hidden:
            continue
        if isinstance(command, click.Group):
            yield from _commands(context, command)
        else:
            yield context


def _wrapped(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), _WIDTH, break_on_hyphens=False)


def _paragraph(text: str) -> str:
    """Click keeps the lines of a paragraph that starts with a backspace."""
    return f"```text\n{text[2:]}\n```" if text.startswith("\b\n") else _wrapped(text)


def _is_shared(option: click.Option) -> bool:
    row = table().get(option.name or "")
    return row is not None and (option.help or "").startswith(row.help)


def _row(flag: str, meaning: str) -> str:
    meaning = re.sub(r" +\[x>=(\d+)\]$", r" The least value is \1.", meaning)
    meaning = re.sub(r" *\[default: (.*)\]", r" Default: \1.", meaning)
    meaning = meaning.replace(" [required]", "This flag is required.").strip()
    return "| {} | {} |".format(*(cell.replace("|", r"\|") for cell in (f"`{flag}`", meaning)))


def _section(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"## {context.command_path}"
    yield f"```text\n{context.command_path} {' '.join(command.collect_usage_pieces(context))}\n```"
    yield from map(_paragraph, inspect.cleandoc(command.help or "").split("\n\n"))
    options = [param for param in command.params if isinstance(param, click.Option)]
    records = [option.get_help_record(context) for option in options if not _is_shared(option)]
    if rows := [_row(*record) for record in records if record]:
        yield "\n".join(["| Flag | Meaning |", "|---|---|", *rows])
    if shared := [f"`{option.opts[-1]}`" for option in options if _is_shared(option)]:
        yield _wrapped(f"It takes these [options](options.md): {', '.join(shared)}.")


def main() -> None:
    contexts = list(_commands(click.Context(cli, info_name="kbench"), cli))
    print(_INTRODUCTION)
    print("\n| Command | What it does |\n|---|---|")
    for context in contexts:
        name, summary = context.command_path, context.command.get_short_help_str(2 * _WIDTH)
        print(f"| [`{name}`](#{name.replace(' ', '-')}) | {summary} |")
    for context in contexts:
        print("\n" + "\n\n".join(_section(context)))


if __name__ == "__main__":
    main()
