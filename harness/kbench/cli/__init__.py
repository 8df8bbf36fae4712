"""The command line: one module for each command, and one handler for every error."""

import gc
import importlib
import pkgutil
import signal
import sys
from typing import NoReturn

import click

from kbench.base.errors import KbenchError
from kbench.base.text import printable
from kbench.cli import commands
from kbench.cli.signals import raise_on_signals
from kbench.cli.status import show_progress
from kbench.version import __version__

# At Python's 700, a sixth of a short run is spent searching its imports for cycles.
_OBJECTS_PER_COLLECTION = 100_000
_INTERRUPTED = 128 + signal.SIGINT


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="kbench")
def cli() -> None:
    """Shows where a TensorFlow Lite Micro model spends its cycles on a RISC-V core.

    \b
    Start with:  kbench run --profile soundstream
    Exit status: 0 fine, 1 measured and found wanting, 2 bad input,
                 3 the build or the run failed.
    """


for _name in (module.name for module in pkgutil.iter_modules(commands.__path__)):
    cli.add_command(getattr(importlib.import_module(f"{commands.__name__}.{_name}"), _name))


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"error: {printable(message)}", err=True)
    sys.exit(status)


def main() -> None:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    raise_on_signals()
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with show_progress():
            status = cli(prog_name="kbench", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "kbench"
        _fail(f"{' '.join(error.format_message().split())} See `{command} --help`.", 2)
    except KbenchError as error:
        _fail(str(error), error.exit_status)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted", _INTERRUPTED)
    except OSError as error:
        _fail(f"{error.filename or 'the system'}: {error.strerror or error}", 3)
    gc.freeze()  # or Python searches everything once more on its way out
    sys.exit(status)
