"""Where kbench's own files are, and where it may write."""

import os
import pkgutil
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the data folders inside the package; a checkout has them at its top.
_DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]

BAZEL = _DATA / "bazel"
FIRMWARE = _DATA / "firmware"
LICENCE = _DATA / "LICENSE"
MODELS = _DATA / "models"
SIM = _DATA / "sim"
TARGETS = _DATA / "targets"
TEMPLATES = _DATA / "templates"
DATA_FOLDERS = (BAZEL, FIRMWARE, MODELS, SIM, TARGETS, TEMPLATES)


def bundled_targets() -> list[str]:
    return sorted(path.stem for path in TARGETS.glob("*.toml"))


def bundled_kernel_sets() -> list[str]:
    """Listed without being imported, since `kbench --help` must not wait for numpy."""
    folder = PACKAGE / "runtimes/builtin/kernel_sets"
    names = (module.name for module in pkgutil.iter_modules([str(folder)]))
    return [name for name in names if not name.startswith("_")]


def cache_folder(*parts: str) -> Path:
    """A folder in the user's cache, which `KBENCH_CACHE` overrides."""
    import platformdirs

    root = os.environ.get("KBENCH_CACHE") or platformdirs.user_cache_dir("kbench")
    return Path(root).expanduser().absolute().joinpath(*parts)
