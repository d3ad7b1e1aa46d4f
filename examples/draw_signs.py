"""Draws the example signs, and a noisy black-and-white copy of each: draw_signs.py FOLDER."""

import math
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

SIZE = 100  # of a sign in pixels; shapes are given in these units
SCALE = 8  # signs are drawn this much larger and then reduced, for smooth edges
NOISY_SIZE = 50
NOISE = 0.3
FONT = "DejaVuSans-Bold.ttf"

RED, BLUE, YELLOW = "#c8102e", "#0b4ea2", "#ffcd00"
BLACK, WHITE = "#1a1a1a", "#ffffff"

Point = tuple[float, float]


def regular(corners: int, radius: float, turn: float, centre: Point = (50, 50)) -> list[Point]:
    """A regular polygon whose first corner is `turn` degrees clockwise from the top."""
    angles = [math.radians(turn + 360 * i / corners) for i in range(corners)]
    return [(centre[0] + radius * math.sin(a), centre[1] - radius * math.cos(a)) for a in angles]


def rectangle(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def turned(points: Sequence[Point], degrees: float) -> list[Point]:
    """The points turned clockwise about the middle of the sign."""
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    moved = [complex(x - 50, y - 50) * turn for x, y in points]
    return [(50 + point.real, 50 + point.imag) for point in moved]


class Sign:
    def __init__(self) -> None:
        self.image = Image.new("RGBA", (SIZE * SCALE, SIZE * SCALE), (255, 255, 255, 0))
        self.draw = ImageDraw.Draw(self.image)

    def disc(self, colour: str, radius: float, centre: Point = (50, 50)) -> None:
        x, y = centre
        box = [SCALE * edge for edge in (x - radius, y - radius, x + radius, y + radius)]
        self.draw.ellipse(box, fill=colour)

    def shape(self, colour: str, points: Sequence[Point], rounding: float = 0) -> None:
        """A polygon, grown by `rounding` on every side."""
        scaled = [(SCALE * x, SCALE * y) for x, y in points]
        self.draw.polygon(scaled, fill=colour)
        if rounding:
            self.draw.line(scaled + scaled[:1], fill=colour, width=round(2 * SCALE * rounding))
            for point in points:
                self.disc(colour, rounding, point)

    def text(self, colour: str, words: str, width: int, height: int) -> None:
        """Lettering stretched to fill a box in the middle."""
        letters = Image.new("L", self.image.size)
        font = ImageFont.truetype(FONT, SIZE * SCALE // 4)
        ImageDraw.Draw(letters).text((0, 0), words, fill=255, font=font)
        letters = letters.crop(letters.getbbox()).resize((SCALE * width, SCALE * height))
        corner = (SCALE * (SIZE - width) // 2, SCALE * (SIZE - height) // 2)
        self.image.paste(colour, corner, letters)


def stop(sign: Sign) -> None:
    for colour, radius in ((RED, 53), (WHITE, 51), (RED, 48)):
        sign.shape(colour, regular(8, radius, 22.5))
    sign.text(WHITE, "STOP", 76, 32)


def give_way(sign: Sign) -> None:
    sign.shape(RED, regular(3, 51, 180, (50, 37)), rounding=5)
    sign.shape(WHITE, regular(3, 35, 180, (50, 37)))


def danger(sign: Sign) -> None:
    sign.shape(RED, regular(3, 51, 0, (50, 63)), rounding=5)
    sign.shape(WHITE, regular(3, 41, 0, (50, 63)))
    sign.shape(BLACK, [(48, 43), (52, 43), (50.5, 64), (49.5, 64)], rounding=2.5)
    sign.disc(BLACK, 4.5, (50, 75))


def no_entry(sign: Sign) -> None:
    sign.disc(RED, 49)
    sign.shape(WHITE, rectangle(12, 40, 88, 60))


def speed_30(sign: Sign) -> None:
    sign.disc(RED, 49)
    sign.disc(WHITE, 38)
    sign.text(BLACK, "30", 54, 38)


def end_of_limits(sign: Sign) -> None:
    sign.disc(BLACK, 49)
    sign.disc(WHITE, 46)
    for offset in (-10, 0, 10):
        reach = math.sqrt(47**2 - offset**2)
        stripe = rectangle(47 + offset, 50 - reach, 53 + offset, 50 + reach)
        sign.shape(BLACK, turned(stripe, 45))


def priority_road(sign: Sign) -> None:
    sign.shape(BLACK, regular(4, 44, 0), rounding=5)
    sign.shape(WHITE, regular(4, 43, 0), rounding=2.5)
    sign.shape(BLACK, regular(4, 34, 0))
    sign.shape(YELLOW, regular(4, 31, 0))


def ahead_only(sign: Sign) -> None:
    sign.disc(BLUE, 49)
    sign.shape(WHITE, [(50, 10), (75, 44), (25, 44)])
    sign.shape(WHITE, rectangle(41, 43, 59, 88))


def roundabout(sign: Sign) -> None:
    sign.disc(BLUE, 49)
    for start in (0, 120, 240):
        outer = [turned([(50, 15)], angle)[0] for angle in range(0, 71, 5)]
        inner = [turned([(50, 27)], angle)[0] for angle in range(70, -1, -5)]
        sign.shape(WHITE, turned(outer + inner, start))
        sign.shape(WHITE, turned([(51, 7), (51, 35), (31, 25)], start))


def one_way(sign: Sign) -> None:
    sign.shape(BLUE, rectangle(6, 32, 94, 68), rounding=5)
    sign.shape(WHITE, [(92, 50), (66, 33), (66, 67)])
    sign.shape(WHITE, rectangle(9, 44, 67, 56))


def parking(sign: Sign) -> None:
    sign.shape(BLUE, rectangle(9, 9, 91, 91), rounding=7)
    sign.text(WHITE, "P", 54, 70)


def dead_end(sign: Sign) -> None:
    sign.shape(BLUE, rectangle(22, 8, 78, 92), rounding=6)
    sign.shape(WHITE, rectangle(41, 36, 59, 90))
    sign.shape(WHITE, rectangle(24, 14, 76, 37))
    sign.shape(RED, rectangle(27, 17, 73, 34))


SIGNS: list[Callable[[Sign], None]] = [
    ahead_only, danger, dead_end, end_of_limits, give_way, no_entry,
    one_way, parking, priority_road, roundabout, speed_30, stop,
]


def otsu(shades: bytes) -> int:
    """The threshold that Engram chooses by default: what is darker is ink."""
    def variance(threshold: int) -> float:
        dark = [shade for shade in shades if shade < threshold]
        gap = sum(shades) * len(dark) - sum(dark) * len(shades)
        return gap**2 / (len(dark) * (len(shades) - len(dark)))

    return max(range(min(shades) + 1, max(shades) + 1), key=variance)


def noisy_copy(picture: Image.Image, seed: str) -> Image.Image:
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, WHITE), picture)
    shades = on_white.convert("L").reduce(SIZE // NOISY_SIZE).tobytes()
    threshold = otsu(shades)
    flipped = set(random.Random(seed).sample(range(len(shades)), round(NOISE * len(shades))))
    copy = Image.new("1", (NOISY_SIZE, NOISY_SIZE))
    copy.putdata([0 if (s < threshold) != (i in flipped) else 255 for i, s in enumerate(shades)])
    return copy


def main(folder: Path) -> None:
    for name in ("signs", "noisy"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for paint in SIGNS:
        name = paint.__name__.replace("_", "-") + ".png"
        sign = Sign()
        paint(sign)
        picture = sign.image.reduce(SCALE)
        picture.save(folder / "signs" / name, optimize=True)
        noisy_copy(picture, seed=name).save(folder / "noisy" / name, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
