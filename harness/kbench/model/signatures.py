"""A file may have several entry points. TFLM runs subgraph 0, so the chosen one goes there."""

from collections.abc import Iterator
from dataclasses import replace

from kbench.base.errors import InputError
from kbench.base.text import printable
from kbench.model.calls import called, with_callees
from kbench.model.graph import Model
from kbench.model.reader import read_model
from kbench.model.tflm_limits import is_in_tflm


def entered_at(model: Model, wish: str | None) -> Model:
    """The model of one signature and what it calls. One with nothing else in it stays as it is."""
    if wish is not None and wish not in model.signatures:
        names = ", ".join(model.signatures)
        cure = f"choose from {names}" if names else "it has none, so leave out --signature"
        raise InputError(f"{model.name} has no signature {wish!r}; {cure}")
    index = 0 if wish is None else model.signatures[wish]
    name = wish or next((key for key, at in model.signatures.items() if at == index), None)
    main = model.subgraphs[index]
    kept = {index, *called(main.operators, model.subgraphs)}
    left_out = tuple(graph for at, graph in enumerate(model.subgraphs) if at not in kept)
    if index == 0 and not left_out:
        return replace(model, signature=name)
    from kbench.model.writer import write_model

    try:
        data = write_model(with_callees(main, model.subgraphs))
    except KeyError as unknown:
        raise InputError(
            f"{model.name} has {unknown}, which is not in the schema that TFLM reads; replace it"
        ) from unknown
    part = read_model(data, model.name)
    return replace(model, subgraphs=part.subgraphs, data=data, signature=name, left_out=left_out)


def signature_notes(model: Model) -> Iterator[str]:
    if others := [name for name in model.signatures if name != model.signature]:
        measured = f"signature {model.signature}" if model.signature else "first subgraph"
        yield f"The {measured} was measured; --signature chooses another: {', '.join(others)}."
    unused = (op for graph in model.left_out for op in graph.operators)
    if lacking := sorted({printable(op.type) for op in unused if not is_in_tflm(op)}):
        yield (
            f"TFLM cannot set up the whole file, since it has no {', '.join(lacking)}. Deploy the "
            "build folder's model.tflite, which has only the subgraphs that were measured."
        )
    elif model.left_out:
        yield (
            "The sizes are without the subgraphs that are never called, which TFLM sets up too "
            "if the file has them. The build folder's model.tflite does not."
        )
