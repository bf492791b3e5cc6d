"""Timing, by the wall or by the CPU."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Clock:
    cpu_time: bool

    def now(self) -> float:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        if self.cpu_time:
            return time.process_time() + sum(os.times()[2:4])  # With its finished children.
        return time.perf_counter()

    def seconds(self, work: Callable[[], object]) -> float:
        start = self.now()
        work()
        return self.now() - start

    def first_line(self, command: list[str]) -> float:
        """CPU time can be read only once the command has ended, so it includes the exit."""
        start = self.now()
        with (
            tempfile.TemporaryFile("w+") as log,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
        ):
            assert process.stdout
            process.stdout.readline()
            answered = self.now()
            if process.wait():
                log.seek(0)
                sys.exit(log.read())
        return (self.now() if self.cpu_time else answered) - start
