"""Annotated frames, and the scoring of detections in them, apart from the daemon's own."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import yaml
from PIL import Image

Box = Sequence[float]


class Frame(NamedTuple):
    path: Path
    objects: list[tuple[str | None, Box]]

    def as_input(self) -> dict[str, Any]:
        return {"image": base64.b64encode(self.path.read_bytes()).decode(),
                "objects": [{"label": label, "box": box} for label, box in self.objects]}


class Find(NamedTuple):
    score: float
    label: str
    size: float | None  # of the object that it found; None if it is false


def read_yolo(images: Path, labels: Path, names: Any) -> list[Frame]:
    frames = []
    for path in sorted(images.glob("*.jpg")):
        width, height = Image.open(path).size
        table = np.loadtxt(labels / f"{path.stem}.txt", ndmin=2)
        rows = dict.fromkeys(tuple(row) for row in table.tolist())  # a repeated row counts once
        frames.append(Frame(path, [
            (names[int(number)], [(x - w / 2) * width, (y - h / 2) * height,
                                  (x + w / 2) * width, (y + h / 2) * height])
            for number, x, y, w, h in rows]))
    return frames


def read_gtsdb(data: Path, split: str) -> list[Frame]:
    names = yaml.safe_load((data / "gtsdb/data.yaml").read_text())["names"]
    return read_yolo(data / "gtsdb/images" / split, data / "gtsdb/labels" / split, names)


def read_voc(folder: Path) -> list[Frame]:
    """In the order of the numbers in their names."""
    paths = sorted((folder / "images").iterdir(), key=lambda path: (len(path.name), path.name))
    return [Frame(path, [
        (each.findtext("name"), [float(each.findtext(f"bndbox/{edge}", ""))
                                 for edge in ("xmin", "ymin", "xmax", "ymax")])
        for each in ElementTree.parse(folder / "annotations" / f"{path.stem}.xml").iter("object")])
        for path in paths]


def area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def overlap(a: Box, b: Box) -> float:
    shared = area([max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])])
    return shared / (area(a) + area(b) - shared)


def match(frame: Frame, detections: Iterable[Any]) -> list[Find]:
    """Gives each named detection, in turn, the free object of its label that it overlaps most."""
    free, finds = list(frame.objects), []
    for each in detections:
        if each["label"] is None:
            continue
        near = [(overlap(box, each["box"]), index) for index, (label, box) in enumerate(free)
                if label == each["label"]]
        share, index = max(near, default=(0, 0))
        size = area(free.pop(index)[1]) ** 0.5 if share >= 0.5 else None
        finds.append(Find(each["score"], each["label"], size))
    return finds


def average_precision(finds: Iterable[Find], object_count: int) -> float:
    """The area under the whole curve, with the best precision at each recall or beyond."""
    ranked = sorted(finds, key=lambda find: -find.score)
    is_right = np.array([find.size is not None for find in ranked], bool)
    precisions = is_right.cumsum() / np.arange(1, len(ranked) + 1)
    return float(np.maximum.accumulate(precisions[::-1])[::-1][is_right].sum() / object_count)


def mean_average_precision(finds: Sequence[Find], frames: Sequence[Frame]) -> float:
    labels = [label for frame in frames for label, _ in frame.objects if label]
    return float(np.mean([
        average_precision((find for find in finds if find.label == label), labels.count(label))
        for label in set(labels)]))
