"""Prints the manual's page of options, from the option table.

python scripts/options_page.py > docs/reference/options.md
"""

from kbench.config.options import ADVISE, BUILD, PARSE, Option, table

_INTRODUCTION = """\
# Options

This page lists the options of `kbench run`, most of which other commands take too.
[The words](../start/words.md) defines the terms that it uses.

Python, `kbench.toml`, a sweep's suite file and the Bazel macros use the same names, with `_` in
place of `-`. The last column says which other commands and files accept each option. You may repeat
an option that takes `KEY=VALUE`. In a file or in Python, write it as a table or a dictionary.

A gate is a limit that a run must meet. If the run does not meet it, kbench exits with status 1.

`make generated` writes this page from `harness/kbench/config/options.py`."""
_PLACES = {"sweep": "sweep", "project": "kbench.toml", "bazel": "Bazel"}


def _row(option: Option) -> str:
    flag = " ".join(filter(None, [option.short or f"--{option.flag}", option.metavar]))
    places = [
        verb
        for verb, names in (("build", BUILD), ("parse", PARSE), ("advise", ADVISE))
        if option.name in names
    ]
    places += [title for place, title in _PLACES.items() if place not in option.not_in]
    return f"| `{flag}` | {option.default_text or ''} | {option.help} | {', '.join(places)} |"


def main() -> None:
    print(_INTRODUCTION)
    for topic in dict.fromkeys(option.topic for option in table().values()):
        print(f"\n## {topic}\n\n| Option | Default | Meaning | Also in |\n|---|---|---|---|")
        print("\n".join(_row(option) for option in table().values() if option.topic == topic))


if __name__ == "__main__":
    main()
