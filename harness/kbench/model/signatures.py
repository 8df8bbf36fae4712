"""A file may have several entry points. TFLM runs subgraph 0, so the chosen one goes there."""

from collections.abc import Iterator
from dataclasses import replace

from kbench.base.errors import InputError
from kbench.model.calls import called, with_callees
from kbench.model.graph import Model
from kbench.model.reader import read_model


def entered_at(model: Model, wish: str | None) -> Model:
    """The model of one signature and what it calls. One with nothing else in it stays as it is."""
    if wish is not None and wish not in model.signatures:
        names = ", ".join(model.signatures)
        cure = f"choose from {names}" if names else "it has none, so leave out --signature"
        raise InputError(f"{model.name} has no signature {wish!r}; {cure}")
    index = 0 if wish is None else model.signatures[wish]
    name = wish or next((key for key, at in model.signatures.items() if at == index), None)
    main = model.subgraphs[index]
    if index == 0 and len(called(main.operators, model.subgraphs)) + 1 == len(model.subgraphs):
        return replace(model, signature=name)
    from kbench.model.writer import write_model

    try:
        data = write_model(with_callees(main, model.subgraphs))
    except KeyError as unknown:
        raise InputError(
            f"{model.name} has {unknown}, which is not in the schema that TFLM reads; replace it"
        ) from unknown
    part = read_model(data, model.name)
    return replace(model, subgraphs=part.subgraphs, data=data, signature=name)


def signature_notes(model: Model) -> Iterator[str]:
    if others := [name for name in model.signatures if name != model.signature]:
        measured = f"signature {model.signature}" if model.signature else "first subgraph"
        yield (
            f"The {measured} was measured; --signature chooses another: {', '.join(others)}. "
            "Sizes leave out the subgraphs that it never calls, which TFLM sets up if the file "
            "has them."
        )
