"""Prints how the daemon's CPU time and memory grow with each size that a user can raise."""

import argparse
import io
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

import scale_signs
from daemon import Daemon, running
from native import Array
from setting import made_up_crops, noisy_copies, png, random_bits
from steps import MODEL, Figure, timed
from table import print_cells, print_head

BATCH = 10_000
LENGTH = 256
SINGLES = 200


def memory(daemon: Daemon, step: str, field: str) -> Figure:
    return Figure(step, daemon.memory_bytes(field) / 1e6, "{:.1f} MB".format)


def post(daemon: Daemon, step: str, route: str, inputs: list[Any], batch: int = BATCH) -> Figure:
    """The CPU time of all the inputs or, where they go one a request, of each."""
    start = daemon.cpu_seconds()
    for first in range(0, len(inputs), batch):
        daemon.ask("POST", f"{MODEL}/{route}", json={"inputs": inputs[first:first + batch]})
    return Figure(step, (daemon.cpu_seconds() - start) / (len(inputs) if batch == 1 else 1))


def plain(bits: Array) -> list[Any]:
    return [{"bits": row.tobytes().decode()} for row in bits.view(np.uint8) + ord("0")]


def labelled(bits: Array) -> list[Any]:
    return [{**each, "label": str(number)} for number, each in enumerate(plain(bits))]


def hopfield(daemon: Daemon, length: int, count: int) -> Iterator[Figure]:
    side = math.isqrt(length)
    bits = random_bits(count, side * side)
    daemon.ask("PUT", MODEL, json={"input": {"width": side, "height": side}})
    yield post(daemon, "train", "train", labelled(bits))
    yield post(daemon, "recall one", "recall", plain(noisy_copies(bits, SINGLES, 0.3)), 1)


def hamming(daemon: Daemon, count: int) -> Iterator[Figure]:
    """The single additions bring the model to `count`, which may be the limit."""
    daemon.ask("PUT", MODEL, json={"kind": "hamming", "input": {"length": LENGTH}})
    others = random_bits(SINGLES, LENGTH, seed=2)
    yield post(daemon, "train", "train", labelled(random_bits(count - SINGLES, LENGTH)))
    yield post(daemon, "recall one", "recall", plain(others), 1)
    yield post(daemon, "add one", "train", labelled(others), 1)
    yield timed(daemon, "forget one", "DELETE", f"{MODEL}/patterns/{count // 2}")


def record(daemon: Daemon, count: int) -> Iterator[Figure]:
    daemon.ask("PUT", MODEL, json={"kind": "hamming", "input": {"length": LENGTH}})
    inputs = [{**each, "label": str(number % 100)}
              for number, each in enumerate(plain(random_bits(100 * count, LENGTH)))]
    yield post(daemon, "train", "train", inputs, 100)
    yield timed(daemon, "list batches", "GET", f"{MODEL}/batches")
    yield timed(daemon, "rename a label", "PATCH", f"{MODEL}/patterns?label=7", json={"label": "a"})
    yield timed(daemon, "take a batch back", "DELETE", f"{MODEL}/patterns?batch={count // 2}")
    yield timed(daemon, "export", "GET", f"{MODEL}/export")


def art(daemon: Daemon, kind: str, count: int) -> Iterator[Figure]:
    """Random inputs at this vigilance each start a cluster."""
    daemon.ask("PUT", MODEL, json={"kind": kind, "input": {"length": LENGTH}, "vigilance": 0.9,
                                   "max_clusters": count + SINGLES})
    others = plain(random_bits(SINGLES, LENGTH, seed=2))
    yield post(daemon, "cluster all", "cluster", plain(random_bits(count, LENGTH)))
    yield post(daemon, "recall one", "recall", others, 1)
    yield post(daemon, "add one", "cluster", others, 1)


def photo(daemon: Daemon, count: int) -> Iterator[Figure]:
    daemon.ask("PUT", MODEL, json={"kind": "photo"})
    crop = png(np.random.default_rng(1).integers(256, size=(40, 40, 3), dtype=np.uint8))
    yield timed(daemon, "train", "POST", f"{MODEL}/train", data=made_up_crops(count))
    daemon.await_fits(MODEL)
    yield timed(daemon, "recall one", "POST", f"{MODEL}/recall", data=crop)
    yield timed(daemon, "add one", "POST", f"{MODEL}/train?label=0", data=crop)


def models(daemon: Daemon, count: int) -> Iterator[Figure]:
    bits = random_bits(10, LENGTH)
    start = daemon.cpu_seconds()
    for path in [MODEL] + [f"{MODEL}{number}" for number in range(1, count)]:
        daemon.ask("PUT", path, json={"input": {"length": LENGTH}})
        daemon.ask("POST", f"{path}/train", json={"inputs": labelled(bits)})
    yield Figure("create and train one", (daemon.cpu_seconds() - start) / count)
    yield post(daemon, "recall one", "recall", plain(noisy_copies(bits, SINGLES, 0.1)), 1)


def batch(daemon: Daemon, count: int) -> Iterator[Figure]:
    bits = random_bits(10, 2500)
    daemon.ask("PUT", MODEL, json={"rule": "hebb"})
    daemon.ask("POST", f"{MODEL}/train", json={"inputs": labelled(bits)})
    yield post(daemon, "recall all", "recall", plain(noisy_copies(bits, count, 0.3)))


def crop_batch(daemon: Daemon, count: int) -> Iterator[Figure]:
    daemon.ask("PUT", MODEL, json={"kind": "photo"})
    daemon.ask("POST", f"{MODEL}/train", data=made_up_crops(200))
    daemon.forget_peak()
    yield timed(daemon, "recall all", "POST", f"{MODEL}/recall", data=made_up_crops(count))


def frame(daemon: Daemon, pixels: int) -> Iterator[Figure]:
    """A JPEG of 16 by 9, with 50 boxes that grow with it."""
    unit = math.isqrt(pixels // (16 * 9))
    scene = np.random.default_rng(1).integers(256, size=(90, 160, 3), dtype=np.uint8)
    file = io.BytesIO()
    Image.fromarray(scene).resize((16 * unit, 9 * unit)).save(file, "JPEG", quality=90)
    boxes = [f"{x * unit},{y * unit},{(x + 1) * unit},{(y + 1) * unit}"
             for x in range(10) for y in range(5)]
    daemon.ask("PUT", MODEL, json={"kind": "photo"})
    daemon.ask("POST", f"{MODEL}/train", data=made_up_crops(200))
    daemon.forget_peak()
    yield timed(daemon, "recall 50 boxes", "POST", f"{MODEL}/recall", data=file.getvalue(),
                params={"box": boxes})


class Growth(NamedTuple):
    what: str
    sizes: tuple[int, int]
    steps: Callable[[Daemon, int], Iterator[Figure]]


GROWTHS = {
    "neurons": Growth("`hopfield` neurons", (50**2, 158**2), lambda on, n: hopfield(on, n, 20)),
    "patterns": Growth("`hopfield` patterns", (30, 300), lambda on, n: hopfield(on, 2500, n)),
    "hamming": Growth("`hamming` patterns", (1000, 100_000), hamming),
    "million": Growth("`hamming` patterns", (100_000, 1_000_000), hamming),
    "art1": Growth("`art1` clusters", (1000, 100_000), lambda on, n: art(on, "art1", n)),
    "art2": Growth("`art2` clusters", (1000, 10_000), lambda on, n: art(on, "art2", n)),
    "examples": Growth("`photo` examples", (4000, 40_000), photo),
    "models": Growth("Models", (100, 1000), models),
    "batch": Growth("Inputs in a batch", (1000, 10_000), batch),
    "crops": Growth("Crops in an archive", (4000, 40_000), crop_batch),
    "frame": Growth("Pixels in a frame", (1280 * 720, 3840 * 2160), frame),
    "svg": Growth("SVG drawings", (10, 100), scale_signs.svg_drawings),
    "png": Growth("PNG drawings", (10, 100), scale_signs.png_drawings),
    "drive": Growth("Frames of a drive", (100, 1000), scale_signs.drive),
    "dataset": Growth("Annotated frames", (30, 300), scale_signs.dataset),
    "record": Growth("Batches of 100 `hamming` patterns", (100, 1000), record),
}


def measure(program: Path, growth: Growth, size: int) -> Iterator[Figure]:
    with running(program) as (daemon, _):
        yield from growth.steps(daemon, size)
        yield memory(daemon, "peak memory", "VmHWM")
        daemon.stop()
        daemon.start()
        yield Figure("start-up", daemon.cpu_seconds())
        yield memory(daemon, "memory after it", "VmRSS")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--row", action="append", choices=GROWTHS)
    options = parser.parse_args()
    program = options.build / "engramd"

    with running(program) as (daemon, _):
        idle = memory(daemon, "idle", "VmRSS")
        kernels = re.findall(r"(\w+) kernels", daemon.log.read_text())[0]
    print(f"The idle daemon holds {idle.show(idle.value)}.")
    print_head(kernels, "What grows", "Step", "Smaller", "Larger", "Factor",
               "Larger, over its decoding")
    for growth in (GROWTHS[name] for name in options.row or GROWTHS):
        title = "{}, {:,} to {:,}".format(growth.what, *growth.sizes)
        for small, large in zip(*(list(measure(program, growth, size)) for size in growth.sizes)):
            print_cells([title, small.step, small.show(small.value), large.show(large.value),
                         f"{large.value / small.value:.1f}",
                         f"{large.value / large.decoding:.1f}" if large.decoding else ""])
            title = ""


if __name__ == "__main__":
    main()
