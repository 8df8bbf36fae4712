"""What tells this installation of kbench from any that could count otherwise."""

import importlib.metadata
import os
from functools import cache
from pathlib import Path

from kbench.base import resources
from kbench.base.digests import digest

# The packages that an image, a count or a verdict depends on.
_PACKAGES = ("flatbuffers", "jinja2", "numpy", "spike", "tflite", "tflite-micro", "ziglang")
# A wheel's data is listed by its folders, and Bazel leaves its outputs in the example.
_NOT_OURS = ("__pycache__", "data", "example")


def own_files() -> list[Path]:
    found = []
    for root in (resources.PACKAGE, *resources.DATA_FOLDERS):
        for place, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if name not in _NOT_OURS)
            found += [Path(place, name) for name in sorted(names) if not name.startswith(".")]
    return found


@cache
def fingerprint() -> str:
    """A hash of kbench itself, which is the same wherever it is installed."""
    return digest(
        b"\0".join(part for p in own_files() for part in (p.name.encode(), p.read_bytes()))
    )


@cache
def package_versions() -> dict[str, str]:
    """Of those that are installed."""
    return {
        package: found.version
        for package in _PACKAGES
        if (found := next(iter(importlib.metadata.distributions(name=package)), None))
    }
