from typing import Any

import click

from kbench.cli.options import TopicCommand, json_option, table_options, topic_option
from kbench.cli.output import deliver_advice
from kbench.config.options import ADVISE


@click.command(cls=TopicCommand)
@click.argument("models", metavar="MODEL[@RATE]...", nargs=-1, required=True)
@table_options(ADVISE)
@topic_option(
    "Runner",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="How many runs to make at once.  [default: all cores]",
)
@topic_option(
    "Runner", "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."
)
@topic_option(
    "Output",
    "-o",
    "--output",
    metavar="DIR",
    help="The folder for the runs and the rewritten models.  [default: kbench-out/advise]",
)
@topic_option(
    "Output",
    "--format",
    "form",
    type=click.Choice(["table", "markdown", "html"]),
    default="table",
    help="How to print the report.  [default: table]",
)
@topic_option(
    "Output",
    "--report",
    metavar="FILE",
    multiple=True,
    help="Also write the advice to this .html or .md file.",
)
@json_option
def advise(
    models: tuple[str, ...],
    output: str | None,
    form: str,
    report: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    json_path: str | None,
    **options: Any,
) -> int:
    """Say whether models keep up, and measure what would make them cheaper.

    The models share one core. RATE is how often a model runs, as in kws@10Hz or lyra.tflite@20ms.
    """
    from kbench.advice.request import give_advice

    advice = give_advice(models, options, output, report, jobs, scheduler, json_path)
    return deliver_advice(advice, form, json_path)
