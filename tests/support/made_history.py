"""Results with chosen numbers at chosen commits, for the tests of a history."""

import hashlib

from kbench.result.provenance import Provenance
from support.made_results import made, op

DAY = "2026-01-01T00:00:00+00:00"


def commit(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def stamped(number, **fields):
    """Of the `number`th commit of a straight line, all made in one second, as by a rebase."""
    usual = {
        "date": DAY,
        "commit": commit(number),
        "commit_date": DAY,
        "commit_subject": f"Change {number}",
        "commit_parents": (commit(number - 1),),
        "commit_depth": number,
    }
    return Provenance(**usual | fields)


def at(number, conv=1000, stamp=None, **fields):
    ops = op("ADD", 100), op("CONV_2D", conv)
    return made(*ops, provenance=stamped(number, **stamp or {}), **fields)
