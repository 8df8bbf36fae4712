import click

import kbench


@click.command()
@click.argument("results", metavar="RESULT...", nargs=-1, required=True)
@click.option(
    "--format",
    metavar="F",
    help="table, html, csv, markdown, perfetto, callgrind or folded.  "
    "[default: by the ending of -o, or table]",
)
@click.option("-o", "--output", metavar="FILE", default="-", help="[default: standard output]")
def report(results: tuple[str, ...], format: str | None, output: str) -> None:
    """Show result files as a table, HTML, CSV, Markdown, a trace or call stacks.

    Given two results, the HTML shows their difference.
    """
    if output == "-":
        click.echo(kbench.report(*results, format=format).encode(errors="replace"), nl=False)
    else:
        kbench.report(*results, format=format, output=output)
