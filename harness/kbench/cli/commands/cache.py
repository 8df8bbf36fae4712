import click

from kbench.base.text import printable


@click.command()
@click.option("--prune", is_flag=True, help="Delete all but the installed tools.")
@click.option(
    "--older-than",
    metavar="DAYS",
    type=click.IntRange(min=0),
    help="With --prune, delete only what was last written more than DAYS ago.",
)
def cache(prune: bool, older_than: int | None) -> None:
    """Show the size of kbench's cache, or prune it.

    What is pruned is made again when it is needed. Do not prune while another kbench runs.
    """
    from kbench.base import resources
    from kbench.tools import cache as store

    if older_than is not None and not prune:
        raise click.UsageError("--older-than only limits what is pruned; add --prune.")
    before = sizes = store.sizes()
    if prune:
        store.prune(older_than)
        sizes = store.sizes()
    click.echo(printable(f"The cache is {resources.cache_folder()}"))
    for part, size in sizes.items():
        click.echo(f"  {part.name:<8} {_mebibytes(size):>12}  {part.contents}")
    click.echo(f"  {'total':<8} {_mebibytes(sum(sizes.values())):>12}")
    if prune:
        click.echo(f"Freed {_mebibytes(sum(before.values()) - sum(sizes.values()))}.")


def _mebibytes(size: int) -> str:
    return "<0.1 MiB" if 0 < size < 2**20 / 10 else f"{size / 2**20:,.1f} MiB"
