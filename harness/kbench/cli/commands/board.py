import click

from kbench.cli.status import end_progress


@click.command()
@click.option(
    "--target", metavar="T", help="The board: a name from `kbench targets`, or a TOML file."
)
@click.option(
    "--image", metavar="DIR", help="A build folder whose image is in memory at the start."
)
def board(target: str | None, image: str | None) -> None:
    """Start a virtual board in Renode, and print its serial port.

    The board runs kbench's loader until you press Ctrl-C. Press Enter, or send SIGUSR1, to reset
    the board, which then boots the image that is in its memory.
    """
    from kbench.boards.virtual.server import serve_board

    def announce(port: str) -> None:
        end_progress()
        click.echo(port)
        click.echo("The board is on. Enter resets it, and Ctrl-C switches it off.", err=True)

    serve_board(target, image, announce)
