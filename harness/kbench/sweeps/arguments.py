"""Turns one run's options, which are text, into the keyword arguments of `kbench.run`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kbench.base.errors import InputError
from kbench.base.units import parse_size
from kbench.config.options import KERNELS
from kbench.measurement.plan import BuildArguments
from kbench.target.loader import bundled_targets

BUILD_OPTIONS = tuple(name for name in BuildArguments.__annotations__ if name != "output")
OPTIONS = (*BUILD_OPTIONS, "runner", "timeout", "port", "load", "explain", "clock")
TIMING = "timing."
JOINED = ("source", "tflm_lib", "tflm_include")  # several paths make one value
PATHS = ("target", "kernels", "input", "toolchain", *JOINED)

_WHOLE = ("iterations", "repeat", "warmup", "seed", "max_events")


def run_arguments(options: Mapping[str, str], origins: Mapping[str, Path]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for key, text in options.items():
        if key.startswith(TIMING):
            arguments.setdefault("timing", []).append(f"{key.removeprefix(TIMING)}={text}")
        elif key in origins and _is_path(key, text):
            paths = text.split(os.pathsep) if key in JOINED else [text]
            arguments[key] = os.pathsep.join(located(path, origins[key]) for path in paths)
        else:
            arguments[key] = _typed(key, text)
    return arguments


def located(path: str, origin: Path) -> str:
    return str(origin.absolute() / os.path.expanduser(path))  # noqa: PTH111, since Path's raises


def _is_path(key: str, text: str) -> bool:
    if key == "target":
        return text not in bundled_targets()
    if key == "kernels":
        return text not in KERNELS
    return "/" in text if key == "toolchain" else key in PATHS


def _typed(key: str, text: str) -> object:
    if key == "arena":
        return parse_size(key, text)
    if key in ("profile", "explain"):
        if text not in ("true", "false"):
            raise InputError(f"`{key}` is {text!r}; give true or false")
        return text == "true"
    try:
        return int(text) if key in _WHOLE else float(text) if key == "timeout" else text
    except ValueError as error:
        kind = "a whole number" if key in _WHOLE else "a number of seconds"
        raise InputError(f"--{key.replace('_', '-')} is {text!r}; give {kind}") from error
