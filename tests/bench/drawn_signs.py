"""As many different sign-like patterns as are needed: a frame around a character or two."""

import itertools
import random
import string

import numpy as np
import numpy.typing as npt
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

SIDE = 50
SCALE = 4  # drawn larger, and then reduced as a real picture would be
LEAST_DISTANCE = 30  # bits; the closest two of the 43 GTSRB pictograms differ in 37
FRAMES = ("ring", "disc", "triangle", "square", "diamond")

Bits = npt.NDArray[np.uint8]


def draw(frame: str, text: str) -> Bits:
    size = SIDE * SCALE
    picture = Image.new("L", (size, size), 255)
    pen = ImageDraw.Draw(picture)
    box = (4, 4, size - 4, size - 4)
    is_filled = frame in ("disc", "square")
    if frame in ("ring", "disc"):
        pen.ellipse(box, fill=0 if is_filled else 255, outline=0, width=22)
    elif frame == "square":
        pen.rounded_rectangle(box, 16, fill=0)
    elif frame == "triangle":
        pen.polygon([(size / 2, 6), (4, size - 14), (size - 4, size - 14)], outline=0, width=16)
    else:
        pen.regular_polygon((size / 2, size / 2, size / 2 - 2), 4, rotation=45, fill=0)
        pen.regular_polygon((size / 2, size / 2, size / 2 - 20), 4, rotation=45, fill=255)
    height, middle = (58, 0.66) if frame == "triangle" else (74, 0.5)
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), height)
    pen.text((size / 2, size * middle), text, fill=255 * is_filled, font=font, anchor="mm")
    return (np.asarray(picture.reduce(SCALE)).ravel() < 128).astype(np.uint8)


def drawn_signs(count: int, seed: int = 1) -> list[Bits]:
    characters = string.digits + string.ascii_uppercase
    texts = [*characters, *map("".join, itertools.product(string.digits, repeat=2))]
    designs = list(itertools.product(FRAMES, texts))
    random.Random(seed).shuffle(designs)
    signs: list[Bits] = []
    for sign in itertools.starmap(draw, designs):
        if all(np.count_nonzero(sign != other) >= LEAST_DISTANCE for other in signs):
            signs.append(sign)
        if len(signs) == count:
            return signs
    raise ValueError(f"there are only {len(signs)} different signs")
