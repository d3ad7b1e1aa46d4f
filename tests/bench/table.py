"""How two contestants are timed, and how the result is printed."""

import os
import platform
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

ROUNDS = 7


def race(*contestants: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """The least CPU seconds of each. They take turns, so that a busy spell falls on them all."""
    def seconds(contestant: Callable[[], object]) -> float:
        start = time.process_time()
        contestant()
        return time.process_time() - start

    times = [[seconds(contestant) for contestant in contestants] for _ in range(rounds)]
    return [min(own) for own in zip(*times)]


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise SystemExit(f"bench: {complaint}")


def duration(seconds: float) -> str:
    scale, unit = next(pair for pair in ((1e6, "µs"), (1e3, "ms"), (1, "s"))
                       if seconds * pair[0] < 999.5 or pair[0] == 1)
    return f"{seconds * scale:.3g} {unit}"


def at_least(ratio: float, target: float) -> str:
    return f"at least {target:g}×: {'met' if ratio >= target else '**missed**'}"


def at_most(ratio: float, target: float) -> str:
    return f"at most {target:g}×: {'met' if ratio <= target else '**missed**'}"


class Row(NamedTuple):
    work: str
    ours: str
    peer: str
    theirs: str
    ratio: float
    target: str
    answers: str

    def cells(self) -> list[str]:
        return [*self[:4], f"{self.ratio:.3g}×", *self[5:]]


def speed_row(work: str, ours: float, peer: str, theirs: float, target: float | None,
              answers: str) -> Row:
    """A row of two times, whose ratio is how many times faster Engram is."""
    ratio = theirs / ours
    return Row(work, duration(ours), peer, duration(theirs), ratio,
               at_least(ratio, target) if target else "", answers)


def print_cells(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_head(kernels: str, *columns: str) -> None:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{named[1] if named else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs, "
          f"`{kernels}` kernels.\n")
    print_cells(columns)
    print_cells("---" for _ in columns)
