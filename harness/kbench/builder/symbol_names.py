"""Makes a C++ symbol short enough to read."""

import re

_PARAMETERS = re.compile(r"(?<!operator)\([^()]*\)( const)?")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")


def readable(symbol: str) -> str:
    """The qualified name and its template arguments, without parameters or a return type."""
    import pycxxfilt  # a run that goes well names no function

    try:
        name = pycxxfilt.itanium_demangle(symbol) if symbol.startswith("_Z") else None
    except ValueError:
        name = None
    if not name:
        return symbol
    name, found = name.replace("(anonymous namespace)::", ""), 1
    while found:
        name, found = _PARAMETERS.subn("", name)
    name = name.strip()
    return name[_masked(name).partition("operator ")[0].rfind(" ") + 1 :]


def unqualified(name: str) -> str:
    """The last part of a readable name, without template arguments."""
    return _masked(name).replace("\0", "").rpartition("::")[2] or name


def _masked(name: str) -> str:
    """With a NUL for each character of its template arguments."""
    while _TEMPLATE_ARGUMENTS.search(name):
        name = _TEMPLATE_ARGUMENTS.sub(lambda match: "\0" * len(match[0]), name)
    return name
