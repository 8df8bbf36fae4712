"""A project file is found and not named, so another user's must not start a program."""

import os
from pathlib import Path
from typing import Any

from kbench.base import resources, storage
from kbench.base.errors import InputError

_RUN_PROGRAMS = ("toolchain", "cflags")  # flags can name a plug-in or a linker
_TARGET_KEYS = ("command", "load", "instruction", "device")


def is_owned_by_another(path: Path) -> bool:
    """As git judges it: under sudo, the files of the user who ran sudo are root's own too."""
    if not hasattr(os, "geteuid"):
        return False
    users = {str(os.geteuid())}
    if os.geteuid() == 0:
        users.add(os.environ.get("SUDO_UID", "0"))
    return not {str(path.lstat().st_uid), str(path.stat().st_uid)} <= users


def can_run_programs(name: str, value: Any) -> bool:
    if name == "target" and value not in resources.bundled_targets():
        return not storage.read_toml(Path(value), "target file").keys().isdisjoint(_TARGET_KEYS)
    return name in _RUN_PROGRAMS and bool(value)


def refusal(origin: str, name: str) -> InputError:
    return InputError(
        f"{origin} belongs to another user, and its `{name}` can run a program; "
        "set KBENCH_PROJECT to that path if you trust it, or to none"
    )
