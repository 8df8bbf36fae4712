"""Runs jobs on the workers of a Dask scheduler."""

import importlib
import logging
import pickle
import warnings
from collections.abc import Generator, Mapping
from typing import Any

from kbench.base import progress
from kbench.base.errors import InputError, RunError
from kbench.sweeps.job import Reply
from kbench.sweeps.shipment import Shipment

_CONNECT_SECONDS = 10


def run_on_cluster(shipments: Mapping[str, Shipment], address: str) -> Generator[tuple[str, Reply]]:
    """Each job's name and reply, as they arrive. Dask gives a lost worker's jobs to another."""
    dask = _distributed()
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`, "
            "and give its address as tcp://HOST:PORT"
        ) from error
    with client:
        if not client.nthreads():
            progress.warn(f"the scheduler at {address} has no worker yet, so the sweep waits")
        names = _submit(client, shipments)
        for future in dask.as_completed(list(names), loop=client.loop):
            try:
                reply = future.result()
            except Exception as error:  # whatever a worker raised
                if future.status != "error":
                    raise RunError(
                        f"the scheduler at {address} was lost; run the sweep again to resume"
                    ) from error
                failure = f"the worker failed: {type(error).__name__}: {error}"
                if isinstance(error, ImportError):
                    failure += "; install the client's version of kbench on every worker"
                reply = Reply(failure=failure, has_crashed=True)
            yield names.pop(future), reply
            future.release()


def _distributed() -> Any:
    try:
        module = importlib.import_module("distributed")
    except ImportError as error:
        raise InputError("--scheduler needs Dask; run `pip install dask distributed`") from error
    for name in ("distributed", "distributed.client"):  # they log tracebacks
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return module


def _submit(client: Any, shipments: Mapping[str, Shipment]) -> dict[Any, str]:
    """A parcel is a task, since scattered data would die with the worker that held it."""

    # A nested function travels as code and not by name, so the scheduler needs no kbench.
    def work(job: bytes, *parcels: bytes) -> object:
        from kbench.sweeps.shipment import unpack_and_execute

        return unpack_and_execute(job, *parcels)

    parcels = {parcel for shipment in shipments.values() for parcel in shipment.parcels}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = {parcel: client.submit(bytes, parcel, pure=False) for parcel in parcels}
    return {
        client.submit(work, pickle.dumps(each.job), *map(sent.get, each.parcels), pure=False): name
        for name, each in shipments.items()
    }
