import click

from kbench.cli.output import print_list


@click.command()
def targets() -> None:
    """List the bundled targets."""
    from kbench.base.resources import bundled_targets
    from kbench.target.loader import load_target

    print_list({name: load_target(name).description for name in bundled_targets()})
