"""The process's environment, and its end."""

import os
import random
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SECONDS_BETWEEN_LOOKS = 0.2


@contextmanager
def environment_defaults(**values: str) -> Iterator[None]:
    """Set those of these variables that are unset, for the length of the block."""
    added = {name: value for name, value in values.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def spin_briefly() -> None:
    """torch's threads would spin for milliseconds after each step, on a core that another needs.

    Its OpenMP reads the variable as torch is imported.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")


@contextmanager
def undoing_import_effects() -> Iterator[None]:
    """Some libraries set variables, and draw random numbers, as they are imported."""
    variables, random_state = set(os.environ), random.getstate()
    try:
        spin_briefly()
        yield
    finally:
        random.setstate(random_state)
        for name in os.environ.keys() - variables:
            del os.environ[name]


def clean_up_when_told_to_end() -> None:
    """Python's default would skip every `finally`, and leave half-written files behind."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:  # `nohup` has SIGHUP ignored.
            signal.signal(ending, lambda number, _: sys.exit(128 + number))


def end_with_dvc() -> None:
    """Once the DVC that started this stage is gone, the stage could only spoil a newer run."""
    if "DVC_STAGE" not in os.environ:
        return
    import psutil

    def is_outside_the_stage(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.environ().get("DVC_STAGE") != os.environ["DVC_STAGE"]
        return True

    def watch(dvc: psutil.Process) -> None:
        with suppress(psutil.NoSuchProcess):
            while dvc.is_running() and dvc.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        os.kill(os.getpid(), signal.SIGTERM)

    # A shell or a launcher may stand between them.
    if dvc := next(filter(is_outside_the_stage, psutil.Process().parents()), None):
        threading.Thread(target=watch, args=[dvc], daemon=True).start()
