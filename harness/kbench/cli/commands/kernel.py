import click

from kbench.base.text import printable


@click.group()
def kernel() -> None:
    """Write kernels of your own."""


@kernel.command()
@click.argument("operator")
@click.option("--for", "model", metavar="MODEL", required=True, help="The model that it is for.")
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder for --kernels.")
def new(operator: str, model: str, output: str) -> None:
    """Write a working kernel for OPERATOR, such as CONV_2D, to start from."""
    from kbench.runtimes.builtin.starter import new_kernels

    for path in new_kernels(operator, model, output):
        click.echo(printable(f"Wrote {path}"))
    click.echo(printable(f"Try it: kbench run --profile {model} --kernels {output}"))
