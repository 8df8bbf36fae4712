import click

from kbench.base.text import printable


@click.group()
def kernel() -> None:
    """Write kernels of your own."""


@kernel.command()
@click.argument("operator")
@click.option("--for", "model", metavar="MODEL", required=True, help="The model that it is for.")
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder for --kernels.")
@click.option("--target", metavar="T", help="On a Kelvin, start from its SIMD.")
@click.option("--signature", metavar="NAME", help="The entry point, in a model with several.")
def new(operator: str, model: str, output: str, target: str | None, signature: str | None) -> None:
    """Write a working kernel for OPERATOR, such as CONV_2D, to start from."""
    from kbench.runners.catalog import RUNNERS
    from kbench.runtimes.builtin.starter import new_kernels
    from kbench.target.loader import load_target

    machine = None if target is None else load_target(target)
    for path in new_kernels(operator, model, output, machine, signature):
        click.echo(printable(f"Wrote {path}"))
    where = f" --target {target}" if machine else ""
    if machine and machine.core == "kelvin" and RUNNERS[machine.runner].lacks_simd:
        where += " --runner cyclesim"
    where += f" --signature {signature}" if signature else ""
    click.echo(printable(f"Try it: kbench run --profile {model}{where} --kernels {output}"))
