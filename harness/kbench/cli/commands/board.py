import click

from kbench.cli.status import end_progress


@click.command()
@click.option("--target", metavar="T", help="A bundled board or a TOML file.")
@click.option("--image", metavar="DIR", help="A built folder, to be in memory from the start.")
def board(target: str | None, image: str | None) -> None:
    """Start a virtual board in Renode, and print its serial port.

    It runs the resident loader until Ctrl-C. Enter, or SIGUSR1, is its reset button, which boots
    the image that is in memory.
    """
    from kbench.boards.virtual.server import serve_board

    def announce(port: str) -> None:
        end_progress()
        click.echo(port)
        click.echo("The board is on. Enter resets it, and Ctrl-C switches it off.", err=True)

    serve_board(target, image, announce)
