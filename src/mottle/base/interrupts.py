"""The signals that ask a run to stop, and a way to put them off for a moment."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

STOP_SIGNALS = [
    number
    for number in signal.Signals
    if number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Act on a stop signal only after the block, for short work that must not be left half done."""
    arrived: list[int] = []
    try:
        with ExitStack() as restore:
            if threading.current_thread() is threading.main_thread():  # Only it runs handlers.
                for number in STOP_SIGNALS:
                    if callable(handler := signal.getsignal(number)):
                        restore.callback(signal.signal, number, handler)
                        signal.signal(number, lambda number, _: arrived.append(number))
            yield
    finally:
        if arrived:
            signal.raise_signal(arrived[0])
