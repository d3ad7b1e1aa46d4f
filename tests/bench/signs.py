"""Measures the photo kind on GTSRB through the daemon, and prints each figure beside its target."""

import argparse
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import requests

from crops import Example, Gtsrb, archive, pack, scenery_crops
from daemon import Daemon, running
from native import Native, spans
from table import race

MODEL = "/v1/models/signs"
FEW_SHOT_TARGETS = {1: 0.40, 5: 0.78, 10: 0.88}
DRAWS = 5
SCENERY_CROPS = 2000


def report(what: str, figure: str, target: str = "", is_met: bool = True) -> None:
    verdict = "" if not target else "met" if is_met else "MISSED"
    print(f"{what:<58}{figure:>20}  {target:<16}{verdict}".rstrip(), flush=True)


def report_share(what: str, share: float, least: float | None = None) -> None:
    report(what, f"{share:.2%}", f"at least {least:.1%}" if least else "", share >= (least or 0))


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    start = time.monotonic()
    result = action()
    return time.monotonic() - start, result


class Prober(threading.Thread):
    """Within a `with`, recalls one picture about twenty times a second."""

    def __init__(self, daemon: Daemon, path: str, picture: Path) -> None:
        super().__init__()
        self.recall: Callable[[], Any] = lambda: daemon.send(path, picture)
        self.finished = threading.Event()
        self.latencies: list[float] = []
        self.failures = 0

    def run(self) -> None:
        while not self.finished.wait(0.05):
            start = time.monotonic()
            try:
                self.recall()
            except (RuntimeError, requests.RequestException):
                self.failures += 1
            self.latencies.append(time.monotonic() - start)

    def __enter__(self) -> "Prober":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.finished.set()
        self.join()


class Bench:
    def __init__(self, options: argparse.Namespace, daemon: Daemon) -> None:
        self.options = options
        self.data = Gtsrb(options.gtsrb)
        self.daemon = daemon

    @cached_property
    def test_set(self) -> bytes:
        return pack(self.data.test)

    @cached_property
    def decoding_seconds(self) -> float:
        """The CPU time that libpng takes over the training set. Reading it is not counted."""
        native = Native(self.options.build / "libbench.so")
        files = spans([example.path.read_bytes() for example in self.data.train])
        return race(lambda: native.call("bench_libpng_decode", files, len(files)), rounds=1)[0]

    def teach_only(self, examples: list[Example]) -> None:
        if self.daemon.ask("GET", "/v1/models")["models"]:
            self.daemon.ask("DELETE", MODEL)
        self.daemon.ask("PUT", MODEL, json={"kind": "photo"})
        self.daemon.ask("POST", f"{MODEL}/train?label_from=folder", data=pack(examples))

    def evaluate(self, pictures: bytes, query: str = "") -> Any:
        return self.daemon.ask("POST", f"{MODEL}/evaluate{query}", data=pictures)

    def top1_after(self, examples: list[Example]) -> float:
        self.teach_only(examples)
        return float(self.evaluate(self.test_set)["top1_accuracy"])

    def few(self) -> None:
        for count, target in FEW_SHOT_TARGETS.items():
            shares = [self.top1_after(self.data.draw(count, seed)) for seed in range(DRAWS)]
            report_share(f"top-1, taught {count} a label, mean of {DRAWS} draws",
                         statistics.mean(shares), target)

    def pictograms(self) -> None:
        report_share("top-1, taught only the pictograms", self.top1_after(self.data.pictograms))

    def unknown(self) -> None:
        self.teach_only(self.data.sample_train)
        scores = self.evaluate(pack(self.data.sample_test))
        report_share("sample: top-1", scores["top1_accuracy"])
        report_share("sample: named rightly at the default threshold", scores["accuracy"], 0.95)
        report_share("sample: right, of those that are named", scores["precision"])
        if self.options.scenery:
            crops = archive(scenery_crops(self.options.scenery, SCENERY_CROPS))
            share = self.evaluate(crops, "?negative=true")["unknown_rate"]
            report_share("sample: crops with no sign that are unknown", share, 0.95)
        else:
            report("sample: crops with no sign that are unknown", "needs SCENERY=DIR")
        untaught = self.data.labels[::4]
        self.teach_only([each for each in self.data.sample_train if each.label not in untaught])
        strangers = pack(each for each in self.data.sample_test if each.label in untaught)
        report_share(f"sample: signs of {len(untaught)} untaught classes that are unknown",
                     self.evaluate(strangers)["unknown_rate"])

    def report_time(self, what: str, seconds: float, most: float | None = None) -> None:
        ratio = seconds / self.decoding_seconds
        report(what, f"{seconds:.2f} s, {ratio:.2f}x", f"under {most}x" if most else "",
               ratio < (most or 0))

    def report_memory(self, what: str) -> None:
        peak = self.daemon.memory_bytes("VmHWM") / 1e9
        report(what, f"{peak:.2f} GB", "under 2 GB", peak < 2)

    def restart(self) -> None:
        self.daemon.stop()
        self.daemon.start()

    def train_as_job(self, pictures: bytes) -> dict[str, float]:
        """Returns the seconds for which each stage was the last one reported."""
        seconds, job = timed(lambda: self.daemon.ask(
            "POST", f"{MODEL}/train", data=pictures, headers={"Prefer": "respond-async"}))
        stages = defaultdict(float, uploading=seconds)
        while job["status"] in ("queued", "running"):
            start, stage = time.monotonic(), job["progress"]["stage"] or "starting"
            time.sleep(0.05)
            job = self.daemon.ask("GET", f"/v1/jobs/{job['id']}")
            stages[stage] += time.monotonic() - start
        if job["status"] != "done":
            raise RuntimeError(job["error"])
        return stages

    def train_all(self, pictures: bytes) -> None:
        cpu_before = self.daemon.cpu_seconds()
        stages = self.train_as_job(pictures)
        self.report_time("all: training", sum(stages.values()), 15)
        for stage, seconds in stages.items():
            self.report_time(f"    {stage}", seconds)
        self.report_time("    CPU time, on all cores", self.daemon.cpu_seconds() - cpu_before)
        self.report_memory("all: peak memory in training")

    def name(self, picture: Path) -> Any:
        return self.daemon.send(f"{MODEL}/recall", picture)["results"][0]["label"]

    def edit(self, picture: Path) -> None:
        seconds, added = timed(lambda: self.daemon.send(f"{MODEL}/train?label=new", picture))
        self.report_time("all: adding an example", seconds, 1)
        is_seen = self.name(picture) == "new"
        pattern = f"{MODEL}/patterns/{added['patterns'][0]['id']}"
        seconds, _ = timed(lambda: self.daemon.ask("DELETE", pattern))
        self.report_time("all: deleting it", seconds, 1)
        is_seen &= self.name(picture) != "new"
        report("all: the very next recall sees each change", "yes" if is_seen else "no", "yes",
               is_seen)

    def await_refit(self) -> None:
        while self.daemon.ask("GET", MODEL)["refit_pending"]:
            time.sleep(0.1)

    def full(self) -> None:
        pictures, crop = pack(self.data.train), self.data.test[0].path
        self.teach_only(self.data.train[:1])  # so that there is something to recall from the start
        self.restart()  # so that the peak memory is this section's
        report("all: libpng alone decodes the training set, on one core",
               f"{self.decoding_seconds:.2f} s, 1.00x")
        with Prober(self.daemon, f"{MODEL}/recall", crop) as prober:
            self.train_all(pictures)
            report_share("all: top-1", self.evaluate(self.test_set)["top1_accuracy"], 0.985)
            self.edit(crop)
        report("all: recalls that failed meanwhile",
               f"{prober.failures} of {len(prober.latencies)}", "none", prober.failures == 0)
        report("    median and slowest", f"{statistics.median(prober.latencies) * 1e3:.0f} and "
                                         f"{max(prober.latencies) * 1e3:.0f} ms")
        seconds = timed(self.restart)[0] + timed(lambda: self.name(crop))[0]
        self.report_time("all: a restart, from SIGTERM to the first answer", seconds, 1)
        self.report_time("all: the refit, in the background", timed(self.await_refit)[0])
        self.report_memory("all: peak memory in the refit")


SECTIONS = {section.__name__: section
            for section in (Bench.few, Bench.pictograms, Bench.unknown, Bench.full)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--gtsrb", type=Path, required=True)
    parser.add_argument("--scenery", type=Path, help="a folder of photographs that show no sign")
    parser.add_argument("--section", action="append", choices=SECTIONS)
    options = parser.parse_args()
    if not (options.gtsrb / "Test.csv").exists():
        parser.error(f"{options.gtsrb} must hold GTSRB's Train, Test, Meta and Test.csv")
    with running(options.build / "engramd") as (daemon, _):
        bench = Bench(options, daemon)
        for name in options.section or SECTIONS:
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
