"""Ways in which a camera crop is spoilt. Each takes and gives an array of RGB bytes."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
Damage = Callable[[Pixels, Generator], Pixels]


def salt_and_pepper(share: float) -> Damage:
    def spoil(pixels: Pixels, chance: Generator) -> Pixels:
        draws = chance.random(pixels.shape[:2])[..., None]
        return np.where(draws < share, 255 * (draws < share / 2), pixels).astype(np.uint8)
    return spoil


def grain(pixels: Pixels, chance: Generator) -> Pixels:
    return np.asarray((pixels + chance.normal(0, 25, pixels.shape)).clip(0, 255), np.uint8)


def grey(pixels: Pixels, chance: Generator) -> Pixels:
    return np.asarray(Image.fromarray(pixels).convert("L"))


def interlace(pixels: Pixels, chance: Generator) -> Pixels:
    combed = pixels.copy()
    combed[1::2, 3:] = pixels[1::2, :-3]
    return combed


def hidden_quarter(pixels: Pixels, chance: Generator) -> Pixels:
    """A rectangle of one colour, of half the width and half the height, anywhere."""
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    y, x = chance.integers(height + 1), chance.integers(width + 1)
    hidden = pixels.copy()
    hidden[y:y + height, x:x + width] = chance.integers(256, size=3)
    return hidden


def turn(pixels: Pixels, chance: Generator) -> Pixels:
    side = max(pixels.shape)
    padded = Image.fromarray(np.pad(pixels, ((side, side), (side, side), (0, 0)), "edge"))
    turned = padded.rotate(chance.choice([-30, 30]), Image.Resampling.BILINEAR)
    return np.asarray(turned)[side:-side, side:-side]


def loose_edges(pixels: Pixels, chance: Generator) -> Pixels:
    """Each edge moves in or out by up to a fifth of the side."""
    height, width = pixels.shape[:2]
    padded = np.pad(pixels, ((height, height), (width, width), (0, 0)), "edge")
    moves = chance.uniform(-0.2, 0.2, 4) + [1, 2, 1, 2]
    top, bottom, left, right = np.rint(moves * [height, height, width, width]).astype(int)
    return padded[top:bottom, left:right]
