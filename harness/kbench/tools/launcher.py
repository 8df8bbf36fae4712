"""What a person types to start a tool, which may need an environment that their shell lacks."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from kbench.base import resources
from kbench.base.files import write_atomically
from kbench.tools import catalog
from kbench.tools.search import Tool, find


def launcher_of(tool: Tool) -> Path:
    """A program that works as it is: the tool's own, or a script that this writes for it."""
    if not (tool.env and catalog.package_of(tool.name).homes):
        return tool.path
    prefix = tool.path.parents[1]
    # A conda environment of the user's is not ours to write in.
    home = prefix if catalog.is_complete(prefix) else resources.cache_folder("tools")
    path, text = home / catalog.LAUNCHERS / tool.name, os.fsencode(_script(tool, prefix))
    if not (os.access(path, os.X_OK) and path.read_bytes() == text):
        write_atomically(path, text)
        path.chmod(0o755)
    return path


def how_to_run(name: str, arguments: str) -> str:
    """The start of a sentence, with commands that work as typed."""
    tool = find(name)
    if tool is None:
        prefix = catalog.prefix_of(name, catalog.package_of(name).default_version)
        program = shlex.quote(str(prefix / catalog.LAUNCHERS / name))
        return f"Run `kbench install {name}`, and then `{program} {arguments}`"
    launcher, on_path = launcher_of(tool), shutil.which(name)
    is_activated = all(os.getenv(key) == tool.env[key] for key in tool.env.keys() - {"PATH"})
    is_plain = on_path and (is_activated or launcher.samefile(on_path))
    return f"Run `{name if is_plain else shlex.quote(str(launcher))} {arguments}`"


def _script(tool: Tool, prefix: Path) -> str:
    lines = ["#!/bin/sh", f"# Written by kbench: {tool.name} with the environment that it needs."]
    for key, value in tool.env.items():
        if key == "PATH":  # the rest of it is the caller's
            lines.append(f'export PATH={shlex.quote(str(prefix / "bin"))}:"$PATH"')
        else:
            lines.append(f"export {key}={shlex.quote(value)}")
    command, real = [str(tool.path)], tool.path.with_name("bazel-real")
    # conda's wrapper splits arguments at spaces, and denies Bazel 9 a server for macOS's sake.
    if tool.name == "bazel" and real.exists() and sys.platform == "linux":
        lines.append(f'[ "$*" = --version ] && exec {shlex.quote(str(real))} --version')
        command = [str(real), f"--output_user_root={prefix / 'share/bazel'}"]
    return "\n".join([*lines, f'exec {shlex.join(command)} "$@"', ""])
