"""Made-up logos and hazard labels, and photographs of them that owe nothing to Engram's views."""

import io
import string
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from damage import Pixels

SIDE = 160
PAINTS = ((230, 40, 30), (250, 150, 20), (250, 225, 40), (40, 160, 80), (30, 90, 200),
          (245, 245, 245), (140, 50, 170))
OUTLINES = ((4, 0, 1.0), (4, 45, 1.0), (4, 45, 0.6), (6, 0, 1.0), (40, 0, 1.0), (40, 0, 0.65))


def emblem(number: int) -> Pixels:
    """An RGBA plate with two letters and a scribble. Many share their outline and their paint."""
    chance = np.random.default_rng(number)
    corners, turn, height = OUTLINES[chance.integers(len(OUTLINES))]
    angles = np.radians(turn + np.arange(corners) * 360 / corners)
    outline = np.stack([np.cos(angles), np.sin(angles)], 1)
    outline *= np.array([1, height]) / np.abs(outline).max(0)
    paint = PAINTS[chance.integers(len(PAINTS))]
    ink = (20, 20, 20, 255) if sum(paint) > 400 else (250, 250, 250, 255)
    pixels = np.zeros((SIDE, SIDE, 4), np.uint8)
    cv2.fillPoly(pixels, [np.rint(SIDE / 2 + 0.49 * SIDE * outline).astype(int)], (*paint, 255))
    cv2.polylines(pixels, [np.rint(SIDE / 2 + 0.45 * SIDE * outline).astype(int)], True, ink, 4)
    letters = "".join(chance.choice(list(string.ascii_uppercase), 2))
    cv2.putText(pixels, letters, (48, 80), cv2.FONT_HERSHEY_SIMPLEX, 1.5, ink, 5, cv2.LINE_AA)
    cv2.polylines(pixels, [chance.integers((50, 90), (110, 116), (4, 2))], False, ink, 5)
    x, y, width, rows = cv2.boundingRect(pixels[..., 3].copy())
    return pixels[y:y + rows, x:x + width]


def photograph(drawing: Pixels, street: Pixels, chance: Generator) -> Pixels:
    """In perspective before a piece of a street, dimmed, 28 to 80 pixels wide, and with grain."""
    size = np.array(drawing.shape[1::-1])
    width, height = (size * chance.uniform(1.1, 1.4)).astype(int)
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    moved = corners + ([width, height] - size) / 2 + chance.uniform(-0.06, 0.06, (4, 2)) * size
    pose = cv2.getPerspectiveTransform(corners.astype(np.float32), moved.astype(np.float32))
    laid = cv2.warpPerspective(drawing, pose, (width, height))
    top, left = chance.integers(street.shape[0] - height), chance.integers(street.shape[1] - width)
    opacity = laid[..., 3:] / 255
    lit = (laid[..., :3] * 0.8 + 30) * chance.uniform(0.3, 1) * chance.uniform(0.9, 1.1, 3)
    scene = lit * opacity + street[top:top + height, left:left + width] * (1 - opacity)
    scale = chance.uniform(28, 80) / width
    small = cv2.resize(scene, None, None, scale, scale, cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), 0.6)
    return np.asarray((small + chance.normal(0, 3, small.shape)).clip(0, 255), np.uint8)


def saved(pixels: Pixels, form: str) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, form)
    return file.getvalue()


def drawings(count: int) -> list[tuple[str, bytes]]:
    return [(f"emblem-{number}", saved(emblem(number), "PNG")) for number in range(count)]


def photographs(labels: int, count: int, frames: Path) -> Iterator[tuple[str, bytes]]:
    chance = np.random.default_rng(1)
    streets = [np.asarray(Image.open(path).convert("RGB"))
               for path in sorted(frames.iterdir())[:20]]
    for take in range(count):
        pixels = photograph(emblem(take % labels), streets[take % len(streets)], chance)
        yield f"emblem-{take % labels}", saved(pixels, "JPEG")
