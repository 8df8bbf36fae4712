import click

import kbench
from kbench.cli.options import all_option
from kbench.cli.output import is_brief


@click.command()
@click.argument("results", metavar="RESULT...", nargs=-1, required=True)
@click.option(
    "--format",
    metavar="F",
    help="table, html, csv, markdown, perfetto, callgrind, folded or bencher.  "
    "[default: by the ending of -o, or table]",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    default="-",
    help="The file to write.  [default: standard output]",
)
@click.option("--op", metavar="N", help="Show one layer whole: its number, such as 7, or its name.")
@all_option
def report(
    results: tuple[str, ...], format: str | None, output: str, op: str | None, shows_all: bool
) -> None:
    """Show result files as a table, HTML, CSV, Markdown, a trace or call stacks.

    Given two results, the HTML shows their difference; given more, their history over commits.
    A folder gives the history of all the results under it.
    """
    if output == "-":
        text = kbench.report(*results, format=format, op=op, brief=is_brief(shows_all))
        click.echo(text.encode(errors="replace"), nl=False)
    else:
        kbench.report(*results, format=format, output=output, op=op)
