"""How Ctrl-C, SIGTERM and SIGHUP end a command: by one exception, so that all of it cleans up."""

import _thread
import io
import os
import signal
import sys
import time
from types import FrameType

from mottle.base.interrupts import STOP_SIGNALS

_RETRY_SECONDS = 0.02
_GRACE_SECONDS = 1


class Stopped(KeyboardInterrupt):
    """A stop signal arrived."""


class Stopper:
    """Raises `Stopped` after a signal, and goes on raising it until the command has ended.

    Once is not enough, since Python drops an exception that is raised in a callback or finaliser.
    """

    def __init__(self) -> None:
        self.status = 0
        """128 plus the number of the first signal, once there is one."""
        self.ended = False
        # A signal that is ignored already, as under nohup, stays ignored.
        self._signals = [each for each in STOP_SIGNALS if signal.getsignal(each) != signal.SIG_IGN]

    def listen(self) -> None:
        """Take over the signals."""
        for number in self._signals:
            signal.signal(number, self._handle)

    def release(self) -> None:
        """See that nothing holds up the exit, not even a thread that is compiling a kernel."""
        for number in self._signals:
            signal.signal(number, signal.SIG_IGN if self.status else signal.SIG_DFL)
        if self.status:
            _thread.start_new_thread(self._exit_soon, ())

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.ended:
            return
        if not self.status:
            self.status = 128 + number
            _thread.start_new_thread(self._repeat, (number,))  # `threading` would take locks.
        cleaning_up = sys.exception() is not None
        if not cleaning_up and not _inside_llvm(frame):
            sys.stderr = io.StringIO()  # Interrupted libraries print tracebacks of their own.
            raise Stopped

    def _repeat(self, number: int) -> None:
        while not self.ended:
            time.sleep(_RETRY_SECONDS)
            if not self.ended:
                _thread.interrupt_main(signal.Signals(number))

    def _exit_soon(self) -> None:
        time.sleep(_GRACE_SECONDS)
        os._exit(self.status)


def _inside_llvm(frame: FrameType | None) -> bool:
    """LLVM calls back into Python for machine code, and can crash if that is cut short."""
    while frame and not frame.f_globals.get("__name__", "").startswith("llvmlite."):
        frame = frame.f_back
    return frame is not None
