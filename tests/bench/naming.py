"""Trials of the photo kind at its default settings, for `make bench-signs` and `make check-data`.

Each gives its figures by name. A `Model` posts a body to a path under one model.
"""

import io
import random
import tarfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import comb
from pathlib import Path, PurePath
from statistics import mean
from typing import Any

import numpy as np
from PIL import Image

import damage
from crops import archive
from streets import clutter

File = tuple[PurePath, bytes]
Crop = tuple[str, bytes]  # a label, and a picture or a drawing
Model = Callable[[str, bytes], Any]
Figures = dict[str, float]

NEGATIVE = "nothing"
DAMAGES = {
    "10% salt and pepper": damage.salt_and_pepper(0.1),
    "30% salt and pepper": damage.salt_and_pepper(0.3),
    "grain of σ = 25": damage.grain,
    "grey": damage.grey,
    "interlaced by 3 pixels": damage.interlace,
    "a quarter hidden": damage.hidden_quarter,
    "turned by 30°": damage.turn,
    "edges off by up to 20%": damage.loose_edges,
}


def read_sample(path: Path) -> list[File]:
    with tarfile.open(path) as tar:
        return [(PurePath(entry.name), file.read())
                for entry in tar if (file := tar.extractfile(entry))]


def read_drawings(folder: Path) -> list[Crop]:
    """Each is labelled by the folder that it lies in, or else by its own name."""
    return [(path.stem if path.parent == folder else path.parent.name, path.read_bytes())
            for path in sorted(folder.rglob("*")) if path.suffix in (".png", ".svg")]


def labelled(files: Iterable[File]) -> list[Crop]:
    return [(path.parent.name, png) for path, png in files]


def pack(crops: Iterable[Crop]) -> bytes:
    return archive((f"{label}/{number}.png", png) for number, (label, png) in enumerate(crops))


def spoilt(crops: Sequence[Crop], spoil: damage.Damage) -> Iterable[Crop]:
    chance = np.random.default_rng(1)
    for label, png in crops:
        saved = io.BytesIO()
        pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
        Image.fromarray(spoil(pixels, chance)).save(saved, "PNG", compress_level=0)
        yield label, saved.getvalue()


def scores(model: Model, crops: Iterable[Crop]) -> Figures:
    """By `recall`, since `evaluate` would wait for the detector too."""
    listed = list(crops)
    results = model("/recall?top_k=1", pack(listed))["results"]
    answers = [(label, result["label"], result["candidates"][0]["label"])
               for (label, _), result in zip(listed, results, strict=True)]
    return {"top-1": mean(first == label for label, _, first in answers),
            "right": mean(name == label for label, name, _ in answers),
            "wrong": mean(name not in (label, None) for label, name, _ in answers)}


def means(runs: Iterable[Figures]) -> Figures:
    listed = list(runs)
    return {name: mean(run[name] for run in listed) for name in listed[0]}


def pairs(counts: Counter[Any]) -> int:
    return sum(comb(count, 2) for count in counts.values())


def agreement(labels: Sequence[str], groups: Sequence[int]) -> Figures:
    """The purity of the groups, and Hubert and Arabie's adjusted Rand index."""
    cells = Counter(zip(groups, labels))
    largest = {group: count for (group, _), count in reversed(cells.most_common())}
    both, by_label, by_group = pairs(cells), pairs(Counter(labels)), pairs(Counter(groups))
    chance = by_label * by_group / comb(len(labels), 2)
    return {"purity": sum(largest.values()) / len(labels),
            "Rand index": (both - chance) / ((by_label + by_group) / 2 - chance)}


class Trials:
    def __init__(self, create: Callable[[], Model], train: list[Crop], test: list[Crop]) -> None:
        self.create, self.train, self.test = create, train, test
        self.labels = sorted({label for label, _ in train})

    def taught(self, crops: Iterable[Crop]) -> Model:
        model = self.create()
        listed = list(crops)
        has_negatives = any(label == NEGATIVE for label, _ in listed)
        model("/train?label_from=folder" + has_negatives * f"&negative_label={NEGATIVE}",
              pack(listed))
        return model

    @cached_property
    def whole(self) -> Model:
        return self.taught(self.train)

    def draw(self, counts: dict[str, int], seed: int) -> list[Crop]:
        chance = random.Random(seed)
        pools = {label: [crop for crop in self.train if crop[0] == label] for label in counts}
        return [crop for label, pool in pools.items()
                for crop in chance.sample(pool, min(counts[label], len(pool)))]

    def fold(self, number: int) -> Figures:
        """With every fourth label left out. The untaught signs are then sent to `discover`."""
        untaught = self.labels[number::4]
        model = self.taught(crop for crop in self.train if crop[0] not in untaught)
        known = scores(model, (crop for crop in self.test if crop[0] not in untaught))
        strangers = [crop for crop in self.test if crop[0] in untaught]
        groups = [result["group"] for result in model("/discover", pack(strangers))["results"]]
        labels = [crop[0] for crop, group in zip(strangers, groups) if group is not None]
        return {"taught right": known["right"], "untaught unknown": len(labels) / len(strangers),
                **agreement(labels, [group for group in groups if group is not None])}

    def one_label(self, label: str) -> Figures:
        model = self.taught(crop for crop in self.train if crop[0] == label)
        return {"right": scores(model, (crop for crop in self.test if crop[0] == label))["right"],
                "others named": scores(model, (c for c in self.test if c[0] != label))["wrong"]}

    def few(self, count: int, seed: int) -> Figures:
        return scores(self.taught(self.draw(dict.fromkeys(self.labels, count), seed)), self.test)

    def rare(self, large: int, count: int, seed: int) -> Figures:
        """Two labels of `count` examples, beside a lookalike of `large`."""
        rare = {"speed-30": count, "speed-80": count}
        model = self.taught(self.draw({"speed-50": large, **rare}, seed))
        return scores(model, (crop for crop in self.test if crop[0] in rare))

    def damaged(self, name: str) -> Figures:
        return scores(self.whole, spoilt(self.test, DAMAGES[name]))

    def streets(self, dataset: Path, split: str, frames: slice) -> Figures:
        """Before and after about 600 blobs of other frames are taught as negatives."""
        blobs = [(NEGATIVE, png) for png in clutter(dataset, split, frames, 50)]
        negatives = [(NEGATIVE, png) for png in clutter(dataset, "train", slice(60), 10)]
        warned = self.taught(self.train + negatives)
        loose = list(spoilt(self.test, damage.loose_edges))
        return {"named": scores(self.whole, blobs)["wrong"],
                "named after negatives": scores(warned, blobs)["wrong"],
                "signs right after": scores(warned, self.test)["right"],
                "loose top-1 after": scores(warned, loose)["top-1"]}

    def mislabelled(self) -> Figures:
        """With one label in a hundred changed at random. `audit` lists as many suspects."""
        chance = random.Random(1)
        crops = list(self.train)
        places = chance.sample(range(len(crops)), len(crops) // 100)
        for place in places:
            label, png = crops[place]
            crops[place] = chance.choice([other for other in self.labels if other != label]), png
        model = self.create()
        patterns = model("/train?label_from=folder", pack(crops))["patterns"]
        truth = {patterns[place]["id"]: self.train[place][0] for place in places}
        suspects = model(f"/audit?limit={len(places)}", b"")["suspects"]
        return {"top-1": scores(model, self.test)["top-1"],
                "found": mean(suspect["id"] in truth for suspect in suspects),
                "mended": mean(truth.get(suspect["id"]) == suspect["suggested_label"]
                               for suspect in suspects)}
