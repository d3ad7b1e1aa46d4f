"""The steps that scale.py times."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from daemon import Daemon
from table import duration

MODEL = "/v1/models/grown"


class Figure(NamedTuple):
    step: str
    value: float
    show: Callable[[float], str] = duration
    decoding: float = 0  # the seconds that another program takes only to decode the same input


def with_converters(daemon: Daemon) -> float:
    """The CPU time of the daemon, and of the converters that have ended."""
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().rpartition(")")[2].split()
    return daemon.cpu_seconds() + (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def timed(daemon: Daemon, step: str, method: str, path: str, decoding: float = 0,
          **options: Any) -> Figure:
    start = with_converters(daemon)
    daemon.ask(method, path, **options)
    return Figure(step, with_converters(daemon) - start, decoding=decoding)


def own_seconds(work: Callable[[], object]) -> float:
    """The CPU time that `work` takes here, and in the programs that it runs."""
    def now() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    start = now()
    work()
    return now() - start
