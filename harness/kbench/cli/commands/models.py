import click

from kbench.cli.output import print_list


@click.command()
def models() -> None:
    """List the bundled models."""
    from kbench.model.source import bundled_models

    print_list(bundled_models())
