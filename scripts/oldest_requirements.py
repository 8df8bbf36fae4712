"""Prints what kbench and its tests need, each at its lower bound, for `make test-oldest`."""

import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).parent.parent / "pyproject.toml"
EXTRAS = ("dask", "test")  # not the linters: pandas-stubs would force a newer numpy


def oldest_requirements() -> list[str]:
    document = tomllib.loads(PYPROJECT.read_text("utf-8"))
    project = document["project"]
    requirements = [*document["build-system"]["requires"], *project["dependencies"]]
    for extra in EXTRAS:
        requirements += project["optional-dependencies"][extra]
    return [_at_its_bound(requirement) for requirement in requirements]


def _at_its_bound(requirement: str) -> str:
    versions, semicolon, marker = requirement.partition(";")
    exact = versions.replace(">=", "==")
    if "==" not in exact:
        raise SystemExit(f"{requirement} has no lower bound; give it one in pyproject.toml")
    return exact + semicolon + marker


if __name__ == "__main__":
    print(*oldest_requirements(), sep="\n")
