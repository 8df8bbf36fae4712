"""Lets a record be shown in a notebook by code of a later stage, which it may not import."""

import importlib

# For each class's name, the module whose `format_cell` draws it. The package's root fills it in.
VIEWS: dict[str, str] = {}


def cell_html(name: str, record: object) -> str:
    html: str = importlib.import_module(VIEWS[name]).format_cell(record)
    return html
