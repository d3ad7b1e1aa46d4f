"""Measures the photo kind through the daemon, and prints the figures of docs/photo.md."""

import argparse
import csv
import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import emblems
from crops import Gtsrb
from daemon import Daemon, running
from naming import (DAMAGES, Crop, Figures, File, Model, Trials, labelled, means, pack,
                    read_drawings, read_sample, scores)
from native import Native, spans
from table import race

DRAWS = range(3)


def report(what: str, figures: Figures) -> None:
    print(f"{what:<44}", ", ".join(f"{name} {share:.2%}" for name, share in figures.items()),
          flush=True)


def hold_out(files: list[File]) -> tuple[list[Crop], list[Crop]]:
    """Sets every third track apart. A name is class_track_frame, and a track shows one sign."""
    is_held = {path: int(path.stem.split("_")[1]) % 3 == 1 for path, _ in files}
    return (labelled([file for file in files if not is_held[file[0]]]),
            labelled([file for file in files if is_held[file[0]]]))


class Bench:
    def __init__(self, options: argparse.Namespace, daemon: Daemon) -> None:
        self.options = options
        self.daemon = daemon
        self.numbers = itertools.count()

    def create(self, name: str = "") -> Model:
        path = "/v1/models/" + (name or f"signs{next(self.numbers)}")
        self.daemon.ask("PUT", path, json={"kind": "photo"})
        return lambda rest, body: self.daemon.ask("POST", path + rest, data=body)

    def trials(self, train: list[File], test: list[File]) -> Trials:
        parts = hold_out(train) if self.options.validate else (labelled(train), labelled(test))
        return Trials(self.create, *parts)

    @cached_property
    def sample(self) -> Trials:
        folder = self.options.data / "gtsrb-sample"
        return self.trials(read_sample(folder / "train.tar"), read_sample(folder / "test.tar"))

    @cached_property
    def gtsrb_files(self) -> list[list[File]]:
        """Its training and test crops, under the labels of the sample."""
        with (self.options.data / "gtsrb-sample/classes.csv").open() as table:
            names = {row["class"]: row["label"] for row in csv.DictReader(table)}
        data = Gtsrb(self.options.gtsrb)
        return [[(PurePath(names[label], path.name), path.read_bytes()) for label, path in part]
                for part in (data.train, data.test)]

    @cached_property
    def gtsrb(self) -> Trials:
        return self.trials(*self.gtsrb_files)

    def unknown(self) -> None:
        report("all labels taught", scores(self.sample.whole, self.sample.test))
        report("every fourth label left out", means(map(self.sample.fold, range(4))))
        for label in "stop", "no-entry":
            report(f"only {label} taught", self.sample.one_label(label))

    def streets(self) -> None:
        frames = ("train", slice(-120, None)) if self.options.validate else ("val", slice(None))
        report("street clutter", self.sample.streets(self.options.data / "gtsdb", *frames))

    def few(self) -> None:
        for count in 1, 5:
            report(f"{count} a label", means(self.sample.few(count, seed) for seed in DRAWS))

    def read_drawings(self, *folders: str) -> list[Crop]:
        return [crop for folder in folders for crop in read_drawings(self.options.data / folder)]

    def try_drawings(self, what: str, taught: list[Crop], crops: Iterable[Crop]) -> None:
        """The model is then deleted, or its detector would be fitted during the next trial."""
        model, body = self.create("drawn"), pack(taught)
        self.daemon.forget_peak()
        start = self.daemon.cpu_seconds()
        model("/train?label_from=folder", body)
        print(f"{what}: taught in {self.daemon.cpu_seconds() - start:.1f} CPU-seconds,",
              f"at a peak of {self.daemon.memory_bytes('VmHWM') >> 20} MiB")
        report(what, scores(model, crops))
        self.daemon.ask("DELETE", "/v1/models/drawn")

    def drawings(self) -> None:
        for folders in ["drawings/gtsrb"], ["drawings/gtsrb", "drawings/more"], ["pictograms"]:
            self.try_drawings(" and ".join(folders), self.read_drawings(*folders), self.sample.test)
        both = self.read_drawings("drawings/gtsrb") + self.sample.train
        self.try_drawings("drawings/gtsrb and the sample", both, self.sample.test)

    def emblems(self) -> None:
        streets = self.options.data / "gtsdb/images/train"
        for count in 40, 1000:
            self.try_drawings(f"{count} emblems", emblems.drawings(count),
                              emblems.photographs(count, 1000, streets))

    def rare(self) -> None:
        for count in 1, 5:
            for large in count, 225:
                report(f"labels of {count}, beside one of {large}",
                       means(self.sample.rare(large, count, seed) for seed in DRAWS))

    def damage(self) -> None:
        for name in DAMAGES:
            report(name, self.sample.damaged(name))

    def labels(self) -> None:
        report("1% of the labels wrong", self.sample.mislabelled())

    def full(self) -> None:
        report("GTSRB", scores(self.gtsrb.whole, self.gtsrb.test))
        suspects = self.gtsrb.whole("/audit?limit=10000", b"")["suspects"]
        pairs = Counter((suspect["label"], suspect["suggested_label"])
                        for suspect in suspects if suspect["score"] > 0.5)
        print(f"GTSRB: {pairs.total()} suspects above 0.5; by class and suggested class:",
              pairs.most_common(3))
        report("GTSRB, 1% of the labels wrong", self.gtsrb.mislabelled())
        report("GTSRB, every fourth label left out", self.gtsrb.fold(0))

    def full_drawings(self) -> None:
        drawings = self.read_drawings("drawings/gtsrb")
        for what, taught in ("alone", drawings), ("with GTSRB", drawings + self.gtsrb.train):
            self.try_drawings(f"drawings/gtsrb {what}", taught, self.gtsrb.test)

    def corrections(self) -> None:
        """Of each track that a model mostly fails, frame 22 is taught, and 15 to 29 are asked."""
        tracks: dict[str, list[Crop]] = defaultdict(list)
        for path, png in self.gtsrb_files[0]:
            tracks[path.stem.rpartition("_")[0]].append((path.parent.name, png))
        model = self.create("corrected")
        drawings = self.read_drawings("pictograms")
        model("/train?label_from=folder", pack(drawings))
        tried = (track for track in list(tracks.values())[::7] if len(track) == 30)
        failed = list(itertools.islice(
            (track for track in tried if scores(model, track[15:])["right"] < 0.3), 30))
        others = [crop for track in failed for crop in track[15:22] + track[23:]]
        report(f"{len(failed)} failed tracks", scores(model, others))
        corrections = [track[22] for track in failed]
        model("/train?label_from=folder", pack(corrections))  # too few to be fitted at once
        report("with a correction each, at once", scores(model, others))
        self.daemon.ask("DELETE", "/v1/models/corrected")
        self.try_drawings("with those, after a fit", drawings + corrections, others)

    def teaching(self) -> None:
        native = Native(self.options.build / "libbench.so")
        files = spans([png for _, png in self.gtsrb.train])
        decoding, = race(lambda: native.call("bench_libpng_decode", files, len(files)), rounds=1)
        print(f"libpng decodes the training set in {decoding:.2f} CPU-seconds")

        def measure(what: str, action: Callable[[], Any]) -> None:
            start, cpu_start = time.monotonic(), self.daemon.cpu_seconds()
            action()
            clock, cpu = time.monotonic() - start, self.daemon.cpu_seconds() - cpu_start
            print(f"{what:<44} {clock / decoding:.2f}x by the clock, {cpu / decoding:.2f}x in CPU")

        model, body = self.create(), pack(self.gtsrb.train)
        measure("teaching", lambda: model("/train?label_from=folder", body))
        measure("an audit", lambda: model("/audit", b""))
        measure("one more example", lambda: model("/train?label=new", self.gtsrb.test[0][1]))


SECTIONS = ("drawings", "emblems", "unknown", "streets", "few", "rare", "damage", "labels")
GTSRB_SECTIONS = ("full_drawings", "corrections", "full", "teaching")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--gtsrb", type=Path)
    parser.add_argument("--validate", action="store_true")
    parser.add_argument("--section", action="append", choices=SECTIONS + GTSRB_SECTIONS)
    options = parser.parse_args()
    sections = options.section or SECTIONS + (GTSRB_SECTIONS if options.gtsrb else ())
    if set(sections) & set(GTSRB_SECTIONS) and not options.gtsrb:
        parser.error(f"{', '.join(GTSRB_SECTIONS)} need GTSRB=DIR")
    with running(options.build / "engramd") as (daemon, _):
        bench = Bench(options, daemon)
        for name in sections:
            getattr(bench, name)()


if __name__ == "__main__":
    main()
