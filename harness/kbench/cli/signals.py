"""Signals as exceptions, so that children are ended and logs are closed on the way out."""

import os
import signal
import sys
import threading

_RETRY_SECONDS = 0.1


class _Signalled(SystemExit):
    def __init__(self, number: int) -> None:
        super().__init__(128 + number)
        self.number = number


def _raise(number: int, _frame: object) -> None:
    raise _Signalled(number)


def _resend(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that lands in a finaliser or a fork hook."""
    if not isinstance(error := dropped.exc_value, _Signalled | KeyboardInterrupt):
        sys.__unraisablehook__(dropped)
        return
    number = error.number if isinstance(error, _Signalled) else signal.SIGINT
    threading.Timer(_RETRY_SECONDS, os.kill, (os.getpid(), number)).start()


def raise_on_signals() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), _raise)
    sys.unraisablehook = _resend
