"""The one line that a failed build is told in."""

import pytest

from kbench.base import resources
from kbench.builder.failures import build_failure, first_error
from kbench.builder.toolchain import Toolchain

ENDED = "collect2: error: ld returned 1 exit status"
STOPPED = "ninja: build stopped: subcommand failed."


@pytest.mark.parametrize(
    ("before", "cause", "after"),
    [
        ("ld: warning: RWX permissions", "ld: cannot find -lm: No such file or directory", ENDED),
        ("ld: a.o: in function `f':", "a.c:1: undefined reference to `g'", ENDED),
        ("a.S: Assembler messages:", "a.S:1: Error: unrecognized opcode `x'", STOPPED),
        ("FAILED: obj/a.o", "a.cc:1:2: error: unknown type", f"1 error generated.\n{STOPPED}"),
        ("", "ld.lld: error: no symbol g", "clang: error: linker command failed"),
        ("", ENDED, ""),
    ],
)
def test_the_cause_is_picked_from_among_its_echoes(before, cause, after):
    assert first_error(f"{before}\n{cause}\n{after}\n") == cause


def test_only_a_link_is_put_down_to_an_empty_file_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KBENCH_CACHE", str(tmp_path / "cache"))
    empty = resources.cache_folder("zig", "o", "5c", "other.o")
    empty.parent.mkdir(parents=True)
    empty.touch()
    zig, log = Toolchain(("zig",), own_folders=(tmp_path,)), tmp_path / "build.log"
    assert "is empty" in str(build_failure("linking", log, "error: no g", zig))
    assert "is empty" not in str(build_failure("compiling", log, "a.cc:1:2: error: no g", zig))
