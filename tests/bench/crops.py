"""Camera crops, of GTSRB's signs and of scenery, and archives with a folder for each label."""

import csv
import io
import random
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

SAMPLE_FRAMES = (5, 15, 25)  # of the 30 in which a training track shows its sign


class Example(NamedTuple):
    label: str
    path: Path


class Gtsrb:
    def __init__(self, folder: Path) -> None:
        self.train = [Example(path.parent.name, path)
                      for path in sorted(folder.glob("Train/*/*.png"))]
        with (folder / "Test.csv").open() as table:
            self.test = [Example(row["ClassId"], folder / row["Path"])
                         for row in csv.DictReader(table)]
        self.pictograms = [Example(path.stem, path) for path in sorted(folder.glob("Meta/*.png"))]
        self.labels = sorted({example.label for example in self.train}, key=int)
        self.sample_train = [example for example in self.train
                             if int(example.path.stem.split("_")[2]) in SAMPLE_FRAMES]
        self.sample_test = self.test[::5]

    def draw(self, count: int, seed: int) -> list[Example]:
        """So many random training examples of each label."""
        chance = random.Random(seed)
        groups = ([each for each in self.train if each.label == label] for label in self.labels)
        return [example for group in groups for example in chance.sample(group, count)]


def archive(files: Iterable[tuple[str, bytes]]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, content in files:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def pack(examples: Iterable[Example]) -> bytes:
    return archive((f"{label}/{path.name}", path.read_bytes()) for label, path in examples)


def scenery_crops(folder: Path, count: int) -> Iterator[tuple[str, bytes]]:
    """Random squares of the folder's photographs, at the sizes that GTSRB's crops have."""
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in (".jpg", ".png"))
    photographs = [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in paths]
    chance = random.Random(1)
    for number in range(count):
        photograph = chance.choice(photographs)
        side = chance.randint(min(photograph.size) // 30, min(photograph.size) // 3)
        x, y = (chance.randint(0, size - side) for size in photograph.size)
        size = chance.randint(28, 100)
        saved = io.BytesIO()
        photograph.resize((size, size), box=(x, y, x + side, y + side)).save(saved, "PNG")
        yield f"{number}.png", saved.getvalue()
