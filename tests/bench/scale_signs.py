"""For scale.py: drawings, drives and annotated frames, each beside the cost of decoding them."""

import io
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PIL import Image

from crops import archive
from daemon import Daemon
from steps import MODEL, Figure, own_seconds, timed

EXAMPLES = Path(__file__).parents[2] / "examples"
START = datetime(2024, 5, 17, 9, 30)
FPS = 5  # of the example drive
EXIF_CAMERA, EXIF_TIME, EXIF_ZONE = 0x8769, 0x9003, 0x9011


def decoding(pictures: Iterable[bytes]) -> float:
    def decode() -> None:
        for each in pictures:
            Image.open(io.BytesIO(each)).load()

    return own_seconds(decode)


def svg(seed: int) -> bytes:
    """A red ring around a random black polygon."""
    corners = " ".join(map(str, np.random.default_rng(seed).integers(25, 75, 12)))
    return ('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"><circle cx="50" cy="50" '
            'r="44" fill="white" stroke="red" stroke-width="11"/>'
            f'<polygon points="{corners}"/></svg>').encode()


def drawn(drawing: bytes) -> bytes:
    return subprocess.check_output(["rsvg-convert", "--width", "512"], input=drawing)


def teach_drawings(daemon: Daemon, files: list[bytes], ending: str, peer: float) -> Figure:
    daemon.ask("PUT", MODEL, json={"kind": "photo"})
    body = archive((f"sign{number}.{ending}", file) for number, file in enumerate(files))
    return timed(daemon, "train", "POST", f"{MODEL}/train?label_from=name", peer, data=body)


def svg_drawings(daemon: Daemon, count: int) -> Iterator[Figure]:
    files = list(map(svg, range(count)))
    yield teach_drawings(daemon, files, "svg", own_seconds(lambda: list(map(drawn, files))))


def png_drawings(daemon: Daemon, count: int) -> Iterator[Figure]:
    files = [drawn(svg(seed)) for seed in range(count)]
    yield teach_drawings(daemon, files, "png", decoding(files))


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def dated(photograph: Path, number: int) -> bytes:
    exif, file = Image.Exif(), io.BytesIO()
    exif[EXIF_CAMERA] = {EXIF_TIME: f"{START + timedelta(seconds=number):%Y:%m:%d %H:%M:%S}",
                         EXIF_ZONE: "+00:00"}
    Image.open(photograph).save(file, "JPEG", quality=90, exif=exif)
    return file.getvalue()


def drive(daemon: Daemon, count: int) -> Iterator[Figure]:
    """The example drive, again and again along a straight track."""
    with tempfile.TemporaryDirectory() as name:
        film = Path(name, "drive.mp4")
        ffmpeg("-stream_loop", -1, "-i", EXAMPLES / "drive/drive.mp4", "-frames:v", count, "-c",
               "copy", "-metadata", f"creation_time={START.isoformat()}Z", film)
        playing = own_seconds(lambda: ffmpeg("-i", film, "-pix_fmt", "rgb24", "-f", "null", "-"))
        ffmpeg("-i", film, "-q:v", 2, Path(name, "%05d.jpg"))
        video = film.read_bytes()
        photographs = {path.name: dated(path, number)
                       for number, path in enumerate(sorted(Path(name).glob("*.jpg")))}
    track = "<gpx><trk><trkseg>{}</trkseg></trk></gpx>".format("".join(
        f'<trkpt lat="{second / 1e4:.4f}" lon="0"><time>'
        f"{(START + timedelta(seconds=second)).isoformat()}Z</time></trkpt>"
        for second in range(count + 1))).encode()
    daemon.ask("PUT", MODEL, json={"kind": "photo"})
    daemon.ask("POST", f"{MODEL}/train", data=archive(
        (path.name, path.read_bytes()) for path in sorted(EXAMPLES.glob("signs/*.png"))))
    daemon.await_fits(MODEL)
    yield timed(daemon, "survey a video", "POST", f"{MODEL}/survey?fps={FPS}", playing,
                data=archive([("drive.mp4", video), ("drive.gpx", track)]))
    yield timed(daemon, "survey photographs", "POST", f"{MODEL}/survey",
                decoding(photographs.values()),
                data=archive([*photographs.items(), ("drive.gpx", track)]))


def yolo_frames(count: int) -> Iterator[tuple[str, bytes]]:
    """The example frame, with three signs pasted in."""
    scene = Image.open(EXAMPLES / "frame.jpg").convert("RGB").resize((960, 540))
    signs = [Image.open(path).convert("RGBA") for path in sorted(EXAMPLES.glob("signs/*.png"))]
    chance = np.random.default_rng(1)
    yield "classes.txt", "".join(f"sign{number}\n" for number in range(len(signs))).encode()
    for number in range(count):
        frame, lines, file = scene.copy(), "", io.BytesIO()
        for place in range(3):
            label, side, top = map(int, chance.integers([0, 30, 0], [len(signs), 90, 400]))
            sign, left = signs[label].resize((side, side)), 100 + 300 * place
            frame.paste(sign, (left, top), sign)
            lines += (f"{label} {(left + side / 2) / 960} {(top + side / 2) / 540} "
                      f"{side / 960} {side / 540}\n")
        frame.save(file, "JPEG", quality=90)
        yield f"images/{number}.jpg", file.getvalue()
        yield f"labels/{number}.txt", lines.encode()


def dataset(daemon: Daemon, count: int) -> Iterator[Figure]:
    files = list(yolo_frames(count))
    yolo, peer = archive(files), decoding([file for name, file in files if name.endswith("jpg")])
    daemon.ask("PUT", MODEL, json={"kind": "photo"})
    yield timed(daemon, "train on YOLO, with both fits", "POST", f"{MODEL}/train", peer, data=yolo)
    daemon.await_fits(MODEL)
    yield timed(daemon, "the same again", "POST", f"{MODEL}/train", peer, data=yolo)
    for layout in "yolo", "coco":
        yield timed(daemon, f"download as {layout}", "GET", f"{MODEL}/dataset?format={layout}",
                    peer)
    coco = daemon.ask("GET", f"{MODEL}/dataset?format=coco")
    yield timed(daemon, "train on that COCO", "POST", f"{MODEL}/train", peer, data=coco)
    daemon.await_fits(MODEL)
    yield timed(daemon, "evaluate", "POST", f"{MODEL}/evaluate", peer, data=yolo)
    yield timed(daemon, "detect, as COCO", "POST", f"{MODEL}/detect?format=coco", peer, data=yolo)
    yield timed(daemon, "list frames", "GET", f"{MODEL}/frames?limit={count}")
    yield timed(daemon, "relabel one", "PATCH", f"{MODEL}/patterns/1", json={"label": "sign1"})
    daemon.await_fits(MODEL)
    yield timed(daemon, "forget a label", "DELETE", f"{MODEL}/patterns?label=sign0", peer)
    daemon.await_fits(MODEL)
    yield timed(daemon, "take all back", "DELETE", f"{MODEL}/patterns?batch=1")
