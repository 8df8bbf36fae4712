"""Makes flags of the option table's rows, and holds the few that commands share besides."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from kbench.config.options import Option, table

_SOURCE_ENDINGS = (".cc", ".cpp", ".c", ".S", ".h", ".hpp", ".inc")
_OTHER = "Other options"
_Command = TypeVar("_Command", bound=Callable[..., object])


class TopicOption(click.Option):
    def __init__(self, *arguments: Any, topic: str, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.topic = topic


class TopicCommand(click.Command):
    """Groups its help by topic."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        topics: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                topics.setdefault(getattr(param, "topic", _OTHER), []).append(record)
        for topic, records in sorted(topics.items(), key=lambda item: item[0] == _OTHER):
            with formatter.section(topic):
                formatter.write_dl(records)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Lets one `--source` take several files, as a shell's wildcard gives them."""
        words: list[str] = []
        for word in args:
            is_more = words[-2:-1] == ["--source"] and word.endswith(_SOURCE_ENDINGS)
            words += ["--source", word] if is_more else [word]
        return super().parse_args(ctx, words)


def topic_option(topic: str, *names: str, **keywords: Any) -> Callable[[_Command], _Command]:
    return click.option(*names, cls=TopicOption, topic=topic, **keywords)


def table_options(names: Iterable[str], repeated: bool = False) -> Callable[[_Command], _Command]:
    """Values stay text, and defaults None: `settle` reads them as it does those from Python."""

    def apply(command: _Command) -> _Command:
        for name in reversed(list(names)):
            command = _flag(table()[name], repeated)(command)
        return command

    return apply


def _flag(row: Option, repeated: bool) -> Callable[[_Command], _Command]:
    if row.kind.form == "switch":
        names = f"--{row.flag}" if "project" in row.not_in else f"--{row.flag}/--no-{row.flag}"
        return topic_option(row.topic, names, is_flag=True, default=None, help=row.help)
    return topic_option(
        row.topic,
        *filter(None, [row.short, f"--{row.flag}"]),
        metavar=row.metavar,
        multiple=repeated or row.kind.form in ("paths", "pairs"),
        help=f"{row.help}  [default: {row.default_text}]" if row.default_text else row.help,
    )


def log_options(command: _Command) -> _Command:
    model = topic_option(
        "Log",
        "--model",
        metavar="MODEL",
        help="The model that the log is from. It adds shapes and MACs, and reveals lost rows.",
    )
    measure = topic_option(
        "Log",
        "--measure",
        metavar="M",
        help="What the log counts: cycles or instructions.  [default: ticks]",
    )
    return model(measure(command))


def limit_options(command: _Command) -> _Command:
    help = "Exit 1 if the outputs differ on the same input."
    command = topic_option("Gates", "--fail-output-change", is_flag=True, help=help)(command)
    limits = {"above": "the total", "op-above": "one operator", "arena-above": "the arena"}
    limits |= {"code-above": "the code", "weights-above": "the size of the weights"}
    for flag, subject in reversed(limits.items()):
        help = f"Exit 1 if {subject} grows by more than this."
        command = topic_option("Gates", f"--fail-{flag}", metavar="PERCENT", help=help)(command)
    return command


all_option: Callable[[Any], Any] = topic_option(
    "Output", "--all", "shows_all", is_flag=True, help="On a terminal, show every row and fact."
)
json_option: Callable[[Any], Any] = topic_option(
    "Output",
    "--json",
    "json_path",
    metavar="FILE",
    help="Write the result as JSON. With -, print the JSON and nothing else.",
)
