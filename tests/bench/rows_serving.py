"""The daemon at work on the study's model: its rate, its use of workers, and its latency."""

import ctypes
import io
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import requests
from PIL import Image

from crops import Gtsrb, pack
from daemon import Daemon, running
from native import Array, spans
from rows_hopfield import (NOISE, SIDE, STUDY_K, STUDY_P, STUDY_PATTERNS, Network,
                           settle_with_scipy, signs)
from setting import Setting, made_up_crops, noisy_copies, png
from table import Row, cost_row, race, rate_row, require, speed_row

MODEL = "/v1/models/study"
RECALL = f"{MODEL}/recall"
CONNECTIONS = 32
PAUSE_MILLISECONDS = 2
ROUNDS = 3


def draw(bits: Array) -> bytes:
    return png(np.where(bits, 0, 255).astype(np.uint8).reshape(SIDE, SIDE))


INPUTS = [draw(item) for item in noisy_copies(STUDY_PATTERNS, 200, NOISE)]


@contextmanager
def serving_study(setting: Setting, *flags: str) -> Iterator[tuple[Daemon, Path]]:
    with running(setting.program, *flags) as (daemon, folder):
        topology = {"type": "newman_watts", "k": STUDY_K, "p": STUDY_P}
        daemon.ask("PUT", MODEL, json={"rule": "hebb", "topology": topology})
        for label, pattern in enumerate(STUDY_PATTERNS):
            daemon.ask("POST", f"{MODEL}/train?label={label}", data=draw(pattern))
        for number, item in enumerate(INPUTS):
            (folder / f"{number}.png").write_bytes(item)
        yield daemon, folder


class Traffic(NamedTuple):
    requests: float
    seconds: float
    p99: float


def start_wrk(daemon: Daemon, folder: Path, seconds: int, connections: int,
              pause: int) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        ["wrk", "--threads=1", f"--connections={connections}", f"--duration={seconds}",
         f"--script={Path(__file__).with_name('recall.lua')}", daemon.url + RECALL, "--",
         str(pause), *folder.glob("*.png")], stdout=subprocess.PIPE, text=True)


def traffic_of(wrk: "subprocess.Popen[str]") -> Traffic:
    *figures, failures = map(float, wrk.communicate()[0].splitlines()[-1].split())
    require(failures == 0, f"{failures:.0f} of wrk's requests failed")
    return Traffic(*figures)


def saturate(daemon: Daemon, folder: Path) -> tuple[float, float]:
    """The seconds that a request takes at the highest rate: by the clock, and of all CPUs."""
    def spent() -> float:
        times = os.times()
        return daemon.cpu_seconds() + times.children_user + times.children_system

    start = spent()
    traffic = traffic_of(start_wrk(daemon, folder, 3, CONNECTIONS, 0))
    return traffic.seconds / traffic.requests, (spent() - start) / traffic.requests


def recall_with_pillow(matrix: Any, patterns: Array, file: bytes) -> tuple[int, Array]:
    item = signs(np.asarray(Image.open(io.BytesIO(file))) < 128).ravel()
    return int((patterns @ item).argmax()), settle_with_scipy(matrix, item)[0]


def http(setting: Setting) -> Iterator[Row]:
    matrix = Network(setting.native, STUDY_PATTERNS, STUDY_K, STUDY_P).matrix
    patterns = signs(STUDY_PATTERNS)

    def peer() -> list[tuple[int, Array]]:
        return [recall_with_pillow(matrix, patterns, item) for item in INPUTS]

    rounds = []
    with serving_study(setting) as (daemon, folder):
        for item, (label, state) in zip(INPUTS, peer()):
            result = daemon.ask("POST", f"{RECALL}?include=bits", data=item)["results"][0]
            require(result["label"] == str(label)
                    and result["bits"] == "".join(np.where(state > 0, "1", "0")),
                    "the daemon and Pillow with SciPy disagree")
        for _ in range(ROUNDS):
            rounds.append((*saturate(daemon, folder), race(peer)[0] / len(INPUTS)))
    interval, cost, peer_cost = np.min(rounds, axis=0)
    yield rate_row("The study's setting, as PNGs over HTTP", 1 / interval,
                   "Twice one core of Pillow and SciPy", 2 / peer_cost, "Same labels and bits")
    yield speed_row("The same, by the CPU time of the daemon and wrk", cost, "Pillow and SciPy",
                    peer_cost, "Same labels and bits")


def workers(setting: Setting) -> Iterator[Row]:
    native, repeats = setting.native, 3 * len(INPUTS)
    with serving_study(setting) as (daemon, folder):
        replies = [requests.post(daemon.url + RECALL, data=item).content for item in INPUTS]
        daemon.stop()

        def rate(count: int, threaded: bool) -> float:
            seconds: float = native.call(
                "bench_service_run", native.kernels, folder / "engram.db", count, RECALL,
                spans(INPUTS), spans(replies), len(INPUTS), CONNECTIONS, repeats, threaded,
                returns=ctypes.c_double)
            return CONNECTIONS * repeats / seconds

        def best_rate_of_one(threaded: bool) -> float:
            cpus = os.sched_getaffinity(0)
            os.sched_setaffinity(0, [min(cpus)])
            confined = rate(1, threaded)
            os.sched_setaffinity(0, cpus)
            return max(confined, rate(1, threaded))

        for work, threaded in (("2 workers, requests made in-process", False),
                               (f"The same, from {CONNECTIONS} threads that sleep", True)):
            rounds = [(rate(2, threaded), best_rate_of_one(threaded)) for _ in range(ROUNDS)]
            two, one = np.max(rounds, axis=0)
            yield rate_row(work, two, "1 worker", one, "Same bytes")


def latency(setting: Setting) -> Iterator[Row]:
    with serving_study(setting) as (daemon, folder):
        archive = folder / "archive.tar"
        archive.write_bytes(pack(Gtsrb(setting.gtsrb).train) if setting.gtsrb
                            else made_up_crops(20_000))
        os.sync()
        daemon.ask("PUT", "/v1/models/large", json={"kind": "photo"})
        idle = [traffic_of(start_wrk(daemon, folder, 4, 1, PAUSE_MILLISECONDS))
                for _ in range(ROUNDS)]
        wrk = start_wrk(daemon, folder, 3600, 1, PAUSE_MILLISECONDS)
        try:
            # The sender stands for another machine, so it takes only the CPU time that is left.
            subprocess.run(["chrt", "--idle", "0", "curl", "--silent", "--show-error", "--fail",
                            "--request", "POST", "--upload-file", archive, "--output", os.devnull,
                            f"{daemon.url}/v1/models/large/train"], check=True)
        finally:
            wrk.send_signal(signal.SIGINT)
        busy = traffic_of(wrk)
        count = daemon.ask("GET", "/v1/models/large")["pattern_count"]
    calm = median(each.p99 for each in idle)
    rate = busy.requests / busy.seconds
    yield cost_row(f"99th percentile at {rate:.0f}/s, while {count:,} crops train", busy.p99,
                   "The same when idle", calm, "No request failed")
