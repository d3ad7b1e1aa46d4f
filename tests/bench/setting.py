"""What the rows share: the build, the data that was given, and the patterns that are made up."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from crops import archive
from native import Array, Native


class Setting(NamedTuple):
    native: Native
    program: Path
    data: Path | None
    gtsrb: Path | None
    yolo_python: Path | None


def random_bits(count: int, length: int, seed: int = 1) -> Array:
    return np.random.default_rng(seed).integers(2, size=(count, length), dtype=np.bool_)


def noisy_copies(patterns: Array, count: int, noise: float) -> Array:
    """Goes round the patterns, and flips exactly that share of each copy's bits."""
    length = patterns.shape[1]
    flips = np.tile(np.arange(length) < round(noise * length), (count, 1))
    copies: Array = patterns[np.arange(count) % len(patterns)]
    copies ^= np.random.default_rng(2).permuted(flips, axis=1)
    return copies


def png(pixels: Array) -> bytes:
    saved = io.BytesIO()
    Image.fromarray(pixels).save(saved, "PNG")
    return saved.getvalue()


def made_up_crops(count: int, labels: int = 40) -> bytes:
    """An archive for a photo model. Each label has a coarse picture, which its examples vary."""
    chance = np.random.default_rng(3)
    themes = chance.integers(192, size=(labels, 8, 8, 3), dtype=np.uint8)
    themes = themes.repeat(5, axis=1).repeat(5, axis=2)
    return archive((f"{i % labels}/{i}.png",
                    png(themes[i % labels] + chance.integers(64, size=(40, 40, 3), dtype=np.uint8)))
                   for i in range(count))
