"""The command line: one module for each command, and one handler for every error."""

import contextlib
import gc
import importlib
import os
import pkgutil
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn

import click

from kbench.base.errors import KbenchError, RunError
from kbench.base.text import printable
from kbench.cli import commands
from kbench.cli.signals import raise_on_signals
from kbench.cli.status import show_progress
from kbench.version import __version__

# At Python's 700, a sixth of a short run is spent searching its imports for cycles.
_OBJECTS_PER_COLLECTION = 100_000
_INTERRUPTED = 128 + signal.SIGINT
_PIPE_CLOSED = 141  # as a shell reports SIGPIPE


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="kbench")
def cli() -> None:
    """Shows where a TensorFlow Lite Micro model spends its cycles on a RISC-V core.

    \b
    Start with:  kbench run --profile soundstream
    Exit status: 0 fine, 1 a measurement failed a check, 2 bad input,
                 3 the build or the run failed.
    """


for _name in (module.name for module in pkgutil.iter_modules(commands.__path__)):
    cli.add_command(getattr(importlib.import_module(f"{commands.__name__}.{_name}"), _name))


def _fail(message: str, status: int) -> NoReturn:
    with contextlib.suppress(OSError):  # the status must be right even if nobody can be told
        click.echo(f"error: {printable(message)}", err=True)
    _leave(status)


def _leave(status: int) -> NoReturn:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again, complain, and exit with 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def _with_full_disk(message: str, log: Path | None = None) -> str:
    from kbench.base.scratch import full_disk

    cause = full_disk([log.parent] if log else [Path()])
    return f"{message}; {cause}" if cause else message


def _crash(error: BaseException) -> NoReturn:
    if os.environ.get("KBENCH_TRACEBACK"):
        traceback.print_exception(error)
    _fail(
        f"kbench has a bug ({type(error).__name__}: {str(error)[:200]}); "
        "run it with KBENCH_TRACEBACK=1, and report what it prints",
        3,
    )


def main() -> None:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    raise_on_signals()
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with show_progress():
            status = cli(prog_name="kbench", standalone_mode=False)
        if sys.stdout:
            sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "kbench"
        _fail(f"{' '.join(error.format_message().split())} See `{command} --help`.", 2)
    except RunError as error:
        _fail(_with_full_disk(str(error), error.log), error.exit_status)
    except KbenchError as error:
        _fail(str(error), error.exit_status)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted", _INTERRUPTED)
    except BrokenPipeError:
        _leave(_PIPE_CLOSED)
    except OSError as error:
        _fail(_with_full_disk(f"{error.filename or 'the system'}: {error.strerror or error}"), 3)
    except MemoryError:
        _fail("out of memory; free some, or give a smaller file", 3)
    except SystemExit as leaving:  # commands return their status: 1 is click's for a closed pipe
        _leave(_PIPE_CLOSED if leaving.code == 1 else int(leaving.code or 0))
    except Exception as error:
        _crash(error)
    gc.freeze()  # or Python searches everything once more on its way out
    sys.exit(status)
