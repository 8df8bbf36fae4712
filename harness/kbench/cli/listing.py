import click


def _print(descriptions: dict[str, str]) -> None:
    formatter = click.HelpFormatter()
    formatter.write_dl(list(descriptions.items()))
    click.echo(formatter.getvalue(), nl=False)


@click.command()
def models() -> None:
    """List the bundled models."""
    from kbench.model.source import bundled_models

    _print(bundled_models())


@click.command()
def targets() -> None:
    """List the bundled targets."""
    from kbench.target.loader import bundled_targets, load_target

    _print({name: load_target(name).description for name in bundled_targets()})
