"""Where in a frame there may be a sign. Put your own detector in place of `propose`."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Frame = NDArray[np.uint8]  # height, width, and blue, green, red

SMALLEST, LARGEST = 24, 200  # the side of a sign, in pixels
LONGEST = 2.5  # the ratio of its sides
ZOOMS = (1.08, 1.28, 1.56)  # a blob may be a whole sign, or only what lies inside its rim


class Box(NamedTuple):
    x1: int
    y1: int
    x2: int
    y2: int

    @property
    def area(self) -> int:
        return max(self.x2 - self.x1, 0) * max(self.y2 - self.y1, 0)

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies in both."""
        both = Box(max(self.x1, other.x1), max(self.y1, other.y1),
                   min(self.x2, other.x2), min(self.y2, other.y2))
        return both.area / min(self.area, other.area)


class Sighting(NamedTuple):
    box: Box
    label: str
    score: float


def square(x: float, y: float, side: float) -> Box:
    """Centred on x and y. Its corners are even, so that blobs nearly alike give one box."""
    corners = x - side / 2, y - side / 2, x + side / 2, y + side / 2
    return Box(*(2 * round(corner / 2) for corner in corners))


def propose(frame: Frame) -> list[Box]:
    """Squares around the blobs that stand out in brightness, or in red against blue."""
    blue, _, red = cv2.split(frame.astype(np.float32) + 8)
    planes = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), (255 * red / (red + blue)).astype(np.uint8)
    finder = cv2.MSER_create(delta=1, min_area=SMALLEST**2 // 6, max_area=LARGEST**2)
    boxes: set[Box] = set()
    for plane in planes:
        for x, y, width, height in finder.detectRegions(plane)[1]:
            side = max(width, height)
            if SMALLEST <= side <= min(LARGEST, LONGEST * min(width, height)):
                boxes |= {square(x + width / 2, y + height / 2, side * zoom) for zoom in ZOOMS}
    return sorted(boxes)


def best_of_overlapping(sightings: Iterable[Sighting]) -> list[Sighting]:
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda sighting: -sighting.score):
        if all(sighting.box.overlap(other.box) < 0.3 for other in kept):
            kept.append(sighting)
    return kept
