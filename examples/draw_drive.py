"""Films a made-up drive past the signs of FOLDER/signs, into FOLDER/drive: draw_drive.py FOLDER.

The tests and benchmarks of the survey make their own drives with it. It needs ffmpeg.
"""

import cmath
import io
import math
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw

FOV = 70  # degrees across the frame
START = datetime(2024, 5, 17, 9, 30, tzinfo=timezone.utc)
CAMERA_HEIGHT, SIGN_SIZE, SIGHT = 1.4, 0.9, 110  # metres
SCALE = 2  # frames are drawn this much larger and then reduced, for smooth edges
EXIF_CAMERA, EXIF_GPS, EXIF_FOCAL_LENGTH_ON_FILM = 0x8769, 0x8825, 0xA405
WALLS = ((190, 175, 150), (165, 95, 75), (150, 155, 165), (215, 210, 200))

# A spot on the ground is a complex number: metres north of the origin, and metres east of it.
Colour = tuple[int, int, int]
Place = tuple[float, float]  # latitude and longitude


class Sign(NamedTuple):
    drawing: Path
    metres: float  # along the road
    right: float = 5  # of its middle
    height: float = 2.4


class Shape(NamedTuple):
    """A piece of scenery, which faces the camera."""
    metres: float
    right: float
    height: float
    size: tuple[float, float]
    colour: Colour
    is_round: bool


@cache
def drawing(path: Path) -> Image.Image:
    picture = Image.open(path).convert("RGBA")
    return picture.crop(picture.getbbox())


def sexagesimal(degrees: float) -> tuple[float, float, float]:
    minutes, seconds = divmod(3600 * abs(degrees), 60)
    return minutes // 60, minutes % 60, round(seconds, 4)


def metres_between(a: Place, b: Place) -> float:
    east = math.remainder(a[1] - b[1], 360) * math.cos(math.radians(a[0]))
    return 111200 * math.hypot(a[0] - b[0], east)


class Drive:
    def __init__(self, signs: Sequence[Sign], origin: Place, seed: int = 0,
                 size: tuple[int, int] = (960, 540), speed: float = 10) -> None:
        self.signs, self.origin, self.size, self.speed = signs, origin, size, speed
        self.random = random.Random(seed)
        self.length = max(sign.metres for sign in signs)
        self.road = [0j]  # at each metre
        heading, phase = self.random.uniform(0, math.tau), self.random.uniform(0, math.tau)
        for metres in range(int(self.length) + 2 * SIGHT):
            heading += 0.007 * math.sin(metres / 45 + phase) + 0.005 * math.sin(metres / 19)
            self.road.append(self.road[-1] + cmath.rect(1, heading))
        self.scenery = [shape for metres in range(0, int(self.length) + SIGHT, 6)
                        for shape in self.plant(metres)]

    def shade(self, colour: Colour, spread: int) -> Colour:
        light = self.random.randint(-spread, spread)
        return colour[0] + light, colour[1] + light, colour[2] + light

    def plant(self, metres: float) -> Iterator[Shape]:
        right = self.random.choice((-1, 1)) * self.random.uniform(15, 35)
        if self.random.random() < 0.4:
            floors, wall = self.random.randint(2, 4), self.shade(self.random.choice(WALLS), 20)
            yield Shape(metres, right, 1.5 * floors, (10, 3 * floors), wall, False)
            for window in range(3 * floors):
                yield Shape(metres, right + 3 * (window % 3 - 1), 1.7 + 3 * (window // 3),
                            (1.2, 1.5), self.shade((70, 90, 115), 25), False)
        else:
            yield Shape(metres, right, 1.5, (0.4, 3), (75, 58, 45), False)
            for _ in range(25):
                yield Shape(metres, self.random.gauss(right, 1.1), self.random.gauss(4.5, 1.1),
                            (1.8, 1.5), self.shade((62, 108, 55), 24), True)

    def direction(self, metres: float) -> complex:
        here, (whole, rest) = self.road, divmod(metres, 1)
        step = (1 - rest) * (here[int(whole) + 1] - here[int(whole)]) + rest * (
            here[int(whole) + 2] - here[int(whole) + 1])
        return step / abs(step)

    def spot(self, metres: float, right: float = 0) -> complex:
        return self.road[int(metres)] + (metres % 1 + 1j * right) * self.direction(metres)

    def place(self, metres: float, right: float = 0, scatter: float = 0) -> Place:
        """Where a spot lies on the earth, or where a receiver that is so far off says it does."""
        spot = self.spot(metres, right) + complex(self.random.gauss(0, scatter),
                                                  self.random.gauss(0, scatter))
        angle = math.radians(self.origin[0])
        latitude = self.origin[0] + spot.real / (111132.9 - 559.8 * math.cos(2 * angle))
        east = spot.imag / (111412.8 * math.cos(angle) - 93.5 * math.cos(3 * angle))
        return latitude, math.remainder(self.origin[1] + east, 360)

    def frame(self, metres: float) -> Image.Image:
        width, height = SCALE * self.size[0], SCALE * self.size[1]
        focal_length, horizon = width / 2 / math.tan(math.radians(FOV / 2)), 0.55 * height
        camera, ahead = self.spot(metres), self.direction(metres)
        image = Image.new("RGB", (width, height), (165, 195, 228))
        draw = ImageDraw.Draw(image)
        draw.rectangle((0, horizon, width, height), (98, 135, 75))

        def seen(along: float, right: float, up: float) -> tuple[float, float, float]:
            """Where in the frame a point is, and how many pixels a metre is there."""
            offset = (self.spot(along, right) - camera) / ahead
            scale = focal_length / max(offset.real, 0.5)
            return width / 2 + scale * offset.imag, horizon + scale * (CAMERA_HEIGHT - up), scale

        def pave(left: float, right: float, stretch: range, colour: Colour) -> None:
            edges = [(along, left) for along in stretch] + [(at, right) for at in stretch[::-1]]
            draw.polygon([seen(*corner, 0)[:2] for corner in edges], colour)

        in_sight = range(int(metres) + 2, int(metres) + SIGHT)
        pave(-6, 3.5, in_sight, (170, 168, 160))
        pave(-5.3, 2, in_sight, (88, 89, 93))
        for along in in_sight[-in_sight.start % 8::8]:
            pave(-1.9, -1.75, range(along, along + 4), (235, 235, 225))

        things: list[Shape | Sign] = [*self.scenery, *self.signs]
        for thing in sorted((each for each in things if 2 < each.metres - metres < SIGHT),
                            key=lambda each: -each.metres):
            x, y, scale = seen(thing.metres, thing.right, thing.height)
            if isinstance(thing, Shape):
                across, down = scale * thing.size[0] / 2, scale * thing.size[1] / 2
                paint = draw.ellipse if thing.is_round else draw.rectangle
                paint((x - across, y - down, x + across, y + down), thing.colour)
            elif abs(x - width / 2) < width:
                draw.rectangle((x - scale / 28, y, x + scale / 28, y + scale * thing.height),
                               (135, 138, 142))
                face = drawing(thing.drawing)
                zoom = scale * SIGN_SIZE / max(face.size)
                face = face.resize((round(zoom * face.width), round(zoom * face.height)))
                image.paste(face, (round(x - face.width / 2), round(y - face.height / 2)), face)
        return image.reduce(SCALE)

    def frames(self, fps: float) -> Iterator[Image.Image]:
        for number in range(math.ceil(self.length / self.speed * fps)):
            yield self.frame(number / fps * self.speed)

    def photograph(self, metres: float, scatter: float = 1.5) -> bytes:
        """A JPEG whose EXIF has its place and its lens, and no time."""
        latitude, longitude = self.place(metres, 0, scatter)
        film_width = 43.27 * self.size[0] / math.hypot(*self.size)  # millimetres
        on_film = film_width / 2 / math.tan(math.radians(FOV / 2))
        exif, file = Image.Exif(), io.BytesIO()
        exif[EXIF_GPS] = {1: "NS"[latitude < 0], 2: sexagesimal(latitude),
                          3: "EW"[longitude < 0], 4: sexagesimal(longitude)}
        exif[EXIF_CAMERA] = {EXIF_FOCAL_LENGTH_ON_FILM: round(on_film)}
        self.frame(metres).save(file, "JPEG", quality=85, exif=exif)
        return file.getvalue()

    def gpx(self, scatter: float = 1.5, start: datetime = START) -> str:
        points = "".join(
            '<trkpt lat="{:.7f}" lon="{:.7f}"><time>{:%Y-%m-%dT%H:%M:%SZ}</time></trkpt>\n'.format(
                *self.place(second * self.speed, 0, scatter), start + timedelta(seconds=second))
            for second in range(math.ceil(self.length / self.speed) + 3))
        return ('<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" '
                'creator="draw_drive.py" xmlns="http://www.topografix.com/GPX/1/1">\n'
                f"<trk><trkseg>\n{points}</trkseg></trk>\n</gpx>\n")


def film(frames: Iterator[Image.Image], fps: float, path: Path, start: datetime | None = START,
         preset: str = "ultrafast") -> None:
    clock = ["-metadata", f"creation_time={start.isoformat()}"] if start else []
    first = next(frames)
    command = ["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb24",
               "-video_size", f"{first.width}x{first.height}", "-framerate", str(fps), "-i", "-",
               "-c:v", "libx264", "-preset", preset, "-crf", "27", "-pix_fmt", "yuv420p", *clock,
               f"file:{path}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        encoder.stdin.writelines(frame.tobytes() for frame in chain([first], frames))
    if encoder.returncode:
        raise subprocess.CalledProcessError(encoder.returncode, command)


def example(folder: Path) -> Drive:
    """Two signs on a post, twins on both sides, and twins 45 metres apart, in the open sea."""
    def sign(name: str, metres: float, right: float = 5, height: float = 2.4) -> Sign:
        return Sign(folder / f"signs/{name}.png", metres, right, height)

    return Drive([sign("danger", 45, height=3.4), sign("speed-30", 45), sign("parking", 80),
                  sign("parking", 125), sign("give-way", 160), sign("give-way", 160, -7),
                  sign("stop", 195)], origin=(54.5, 6.5))


def main(folder: Path) -> None:
    drive = example(folder)
    (folder / "drive").mkdir(exist_ok=True)
    (folder / "drive/drive.gpx").write_text(drive.gpx(scatter=0.5))
    film(drive.frames(12), 12, folder / "drive/drive.mp4", preset="slow")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
