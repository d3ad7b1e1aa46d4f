"""Detection in road frames, from request to reply, beside YOLO11n and beside decoding."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from crops import archive
from daemon import running
from setting import Setting
from table import ROUNDS, Row, cost_row, race, speed_row

MODEL = "/v1/models/road"
WIDTH, HEIGHT = 1360, 800
FRAMES = 20


@contextmanager
def yolo(python: Path, labels: int) -> Iterator[Callable[[], float]]:
    """Yields a function that runs the network once, and gives the CPU seconds."""
    command = [python, Path(__file__).with_name("yolo_peer.py"), WIDTH, HEIGHT, labels]
    quiet = {"YOLO_OFFLINE": "true", "YOLO_VERBOSE": "false", "PYTHONWARNINGS": "ignore",
             "YOLO_CONFIG_DIR": str(python.parents[1])}
    with subprocess.Popen(list(map(str, command)), env={**os.environ, **quiet}, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:
        def run() -> float:
            assert peer.stdin and peer.stdout
            print(file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        yield run


def drawings(data: Path, folders: tuple[str, ...]) -> bytes:
    """Each in a folder of its label, which for an SVG is its own name."""
    paths = [path for folder in folders for path in sorted((data / "drawings" / folder).rglob("*"))
             if path.is_file()]
    return archive((f"{path.stem if path.suffix == '.svg' else path.parent.name}/{path.name}",
                    path.read_bytes()) for path in paths)


def frames(setting: Setting) -> Iterator[Row]:
    if not setting.data or not setting.yolo_python:
        return
    cv2.setNumThreads(1)
    files = [path.read_bytes()
             for path in sorted((setting.data / "gtsdb/images/val").glob("*.jpg"))[:FRAMES]]

    def decode() -> None:
        for file in files:
            cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR)

    for folders in ("gtsrb",), ("gtsrb", "more"):
        with running(setting.program, "--workers", "1") as (daemon, _):
            daemon.ask("PUT", MODEL, json={"kind": "photo"})
            daemon.ask("POST", f"{MODEL}/train", data=drawings(setting.data, folders))
            daemon.ask("POST", f"{MODEL}/detect", data=files[0])  # waits for the detector
            labels = len(daemon.ask("GET", f"{MODEL}/labels?limit=10000")["labels"])
            rounds = []
            with yolo(setting.yolo_python, labels) as run_yolo:
                for _round in range(ROUNDS):
                    start = daemon.cpu_seconds()
                    for file in files:
                        daemon.ask("POST", f"{MODEL}/detect", data=file)
                    spent = daemon.cpu_seconds() - start
                    rounds.append((spent / len(files), race(decode, rounds=1)[0] / len(files),
                                   run_yolo()))
        ours, decoding, theirs = np.min(rounds, axis=0)
        work = f"`detect` in a {WIDTH}×{HEIGHT} JPEG, drawings of {labels} labels"
        yield speed_row(work, ours, "YOLO11n's network alone, without weights", theirs)
        yield cost_row("The same", ours, "OpenCV decoding it", decoding)
