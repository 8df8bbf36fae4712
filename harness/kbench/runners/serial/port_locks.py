"""Finds which program holds a serial port, and keeps the `LCK..` files that minicom heeds."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

_FOLDERS = tuple(map(Path, ("/var/lock", "/run/lock", "/run/lock/lockdev", "/var/spool/uucp")))
_PREFIX = "LCK.."
_DEVICES, _PROCESSES = Path("/dev"), Path("/proc")
_PTY_MAKERS = (_DEVICES / "ptmx", _DEVICES / "pts/ptmx")
_BINARY_PID_BYTES = 4  # as old Kermits write it
_LONGEST_LOCK = 128


def why_locked(url: str) -> str | None:
    """The cause and the cure, if a living program has locked the port under any of its names."""
    if (device := _device(url)) is None:
        return None
    for lock in (lock for folder in _FOLDERS for lock in _listed(folder, f"{_PREFIX}*")):
        pid = _owner(lock)
        if pid and _is_alive(pid) and (_has_open(pid, device) or lock.name in _names(url, device)):
            return (
                f"it is busy, since {_program(pid)} has locked it; close that program, or delete "
                f"{lock} if it is not using the port"
            )
    return None


def users(url: str) -> list[str]:
    """The other programs that have the port open, as far as the system lets us see."""
    if (device := _device(url)) is None:
        return []
    pids = {int(each.name) for each in _listed(_PROCESSES, "[0-9]*")} - {os.getpid()}
    found = [pid for pid in sorted(pids) if _has_open(pid, device)]
    if device.parent == _DEVICES / "pts":  # whose maker, as `kbench board` is, holds both its ends
        found = [pid for pid in found if not any(_has_open(pid, each) for each in _PTY_MAKERS)]
    return [_program(pid) for pid in found]


@contextlib.contextmanager
def locked(url: str) -> Iterator[None]:
    """Keeps minicom off the port, where the system lets us write a lock."""
    device, folder = _device(url), next(filter(os.path.isdir, _FOLDERS), None)
    with contextlib.ExitStack() as stack:
        if device and folder:
            for name in {_name(device), _name(Path(url).absolute())}:
                with contextlib.suppress(OSError):
                    _take(folder / name, stack)
        yield


def _take(lock: Path, stack: contextlib.ExitStack) -> None:
    if (pid := _owner(lock)) and not _is_alive(pid):
        lock.unlink()
    with lock.open("x") as stream:
        stack.callback(_release, lock)
        stream.write(f"{os.getpid():10d}\n")
    lock.chmod(0o644)  # whatever the umask, other users must see whose it is


def _release(lock: Path) -> None:
    with contextlib.suppress(OSError):
        lock.unlink()


def _device(url: str) -> Path | None:
    with contextlib.suppress(OSError):
        if sys.platform != "win32" and Path(url).is_char_device():
            return Path(url).resolve()
    return None


def _name(path: Path) -> str:
    """As minicom names it: /dev/pts/5 has `LCK..pts_5`."""
    parts = path.relative_to(_DEVICES).parts if path.is_relative_to(_DEVICES) else [path.name]
    return _PREFIX + "_".join(parts)


def _names(url: str, device: Path) -> set[str]:
    """A lock is named after the path that its owner was given, which may be one of udev's links."""
    links = (*_listed(_DEVICES, "*"), *_listed(_DEVICES, "serial/*/*"))
    paths = [device, Path(url).absolute(), *(p for p in links if _leads_to(p, device))]
    return {name for path in paths for name in (_name(path), _PREFIX + path.name)}


def _leads_to(link: Path, device: Path) -> bool:
    with contextlib.suppress(OSError):
        return os.path.normpath(link.parent / link.readlink()) == str(device)
    return False


def _owner(lock: Path) -> int | None:
    try:
        if not lock.is_file():
            return None
        with lock.open("rb") as stream:
            text = stream.read(_LONGEST_LOCK)
    except OSError:
        return None
    if (words := text.split()) and words[0].isdigit():
        return int(words[0])
    return int.from_bytes(text, sys.byteorder) if len(text) == _BINARY_PID_BYTES else None


def _is_alive(pid: int) -> bool:
    if pid == os.getpid():  # left by an earlier process of this number, as in a container
        return False
    try:
        os.kill(pid, 0)
    except PermissionError:  # another user's
        return True
    except (OSError, OverflowError):
        return False
    return True


def _has_open(pid: int, device: Path) -> bool:
    return any(_leads_to(link, device) for link in _listed(_PROCESSES / str(pid) / "fd", "*"))


def _program(pid: int) -> str:
    with contextlib.suppress(OSError):
        name = (_PROCESSES / str(pid) / "comm").read_text(errors="replace").strip()
        return f"{name} (process {pid})"
    return f"process {pid}"


def _listed(folder: Path, pattern: str) -> list[Path]:
    with contextlib.suppress(OSError):
        return sorted(folder.glob(pattern))
    return []
