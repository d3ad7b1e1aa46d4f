"""Measures the survey through the daemon, at default settings: see docs/survey.md."""

import argparse
import os
import random
import resource
import shutil
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any

from daemon import Daemon, running
from draw_drive import FOV, Drive, Sign, film, metres_between
from table import print_cells

KITTI_FOV, KITTI_SIGN = 81.85, (49.0003172, 8.4003282)
REAL_DRIVES: list[tuple[str, dict[str, float], list[str]]] = [
    ("sunset.mp4", {}, ["speed-60", "no-overtaking"]),
    ("motorway.mp4", {}, ["wild-animals", "danger"]),
    ("motorway.mp4", {"fps": 2.997}, ["wild-animals", "danger"]),  # every tenth frame
    ("lund", {}, ["uneven-road", "stop"]),
    ("us/stopB", {}, ["stop", "stop"]),
    ("kitti", {"fov": KITTI_FOV}, ["priority-at-junction"]),
]
ORIGINS = (59.3, 18.1), (-33.9, 151.2), (-16.8, 179.998), (40.7, -74.0)


class Bench:
    def __init__(self, daemon: Daemon, folder: Path, data: Path, taught: list[str]) -> None:
        self.daemon, self.folder, self.data = daemon, folder, data
        daemon.ask("PUT", "/v1/models/road", json={"kind": "photo"})
        for name in taught:
            self.send("train", data / name)
        daemon.await_fits("/v1/models/road")

    def send(self, task: str, path: Path, **query: Any) -> Any:
        archive = path.read_bytes() if path.suffix == ".tar" else subprocess.check_output(
            ["tar", "ch", "-C", path.parent, path.name])
        return self.daemon.ask("POST", f"/v1/models/road/{task}", data=archive, params=query)

    def empty_folder(self) -> Path:
        shutil.rmtree(self.folder / "drive", ignore_errors=True)
        (self.folder / "drive").mkdir()
        return self.folder / "drive"

    def cpu_seconds(self) -> float:
        """The daemon's, with that of the children it has waited for."""
        status = Path(f"/proc/{self.daemon.process.pid}/stat").read_text()
        fields = status.rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def ffmpeg(*arguments: str | Path) -> float:
    """Returns its CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def real(bench: Bench) -> None:
    for name, query, shown in REAL_DRIVES:
        signs = bench.send("survey", bench.data / "drives" / name, **query)["signs"]
        named = Counter(sign["label"] for sign in signs if sign["label"])
        others = list((named - Counter(shown)).elements())
        found = (f"{(named & Counter(shown)).total()} of {len(shown)} signs; other names: "
                 f"{', '.join(others) or 'none'}; {len(signs) - named.total()} unnamed")
        for sign in signs:
            if name == "kitti" and sign["label"] in shown and (at := sign["position"]):
                off = metres_between((at["latitude"], at["longitude"]), KITTI_SIGN)
                found += f"; {off:.2f} m off, with an error of {at['error']} m"
        print_cells([" ".join([name, *(f"{key}={value}" for key, value in query.items())]), found])


def make_drive(bench: Bench, seed: int) -> Drive:
    """Single signs, twins on both sides, twins 45 metres apart, and two on a post."""
    chance, signs, metres = random.Random(seed), [], 0.0
    labels = sorted((bench.data / "drawings/gtsrb").iterdir())
    for turn in range(8):
        first, second = (min(label.iterdir()) for label in chance.sample(labels, 2))
        metres += chance.uniform(50, 90)
        sign = Sign(first, metres, chance.uniform(3.5, 6))
        signs += [sign, *([], [sign._replace(right=-7)], [sign._replace(metres=metres + 45)],
                          [sign._replace(drawing=second, height=3.4)])[turn % 4]]
        metres = signs[-1].metres
    return Drive(signs, ORIGINS[seed], seed, (1280, 720), speed=12)


def score(drive: Drive, signs: list[Any]) -> list[tuple[float, float]]:
    """How far off each rightly listed sign is, and its stated error. A listing counts once."""
    pairs = sorted((metres_between((at["latitude"], at["longitude"]),
                                   drive.place(truth.metres, truth.right)), at["error"],
                    sign["id"], truth)
                   for truth in drive.signs for sign in signs
                   if (at := sign["position"]) and sign["label"] == truth.drawing.parent.name)
    taken: set[object] = set()
    found = []
    for off, error, listed, truth in pairs:
        if off < 20 and not taken & {listed, truth}:
            taken |= {listed, truth}
            found.append((off, error))
    return found


def made_up(bench: Bench) -> None:
    for form in "video", "photographs 5 m apart":
        found, listed, shown = [], 0, 0
        for seed in range(len(ORIGINS)):
            drive, folder = make_drive(bench, seed), bench.empty_folder()
            if form == "video":
                film(drive.frames(5), 5, folder / "drive.mp4")
                (folder / "drive.gpx").write_text(drive.gpx())
            else:
                for metres in range(0, int(drive.length), 5):
                    (folder / f"{metres}.jpg").write_bytes(drive.photograph(metres))
            signs = bench.send("survey", folder, fov=FOV)["signs"]
            found += score(drive, signs)
            listed, shown = listed + len(signs), shown + len(drive.signs)
        offs, errors = zip(*found)
        held = sum(off <= error for off, error in found) / len(found)
        print_cells([f"{shown} made-up signs, as {form}",
                     f"precision {len(found) / listed:.1%}, recall {len(found) / shown:.1%}; a "
                     f"median of {statistics.median(offs):.1f} m off; {held:.0%} within their "
                     f"error, whose median is {statistics.median(errors):.1f} m"])


def speed(bench: Bench) -> None:
    """The motorway, enlarged and repeated, at a dash camera's bit rate."""
    once, video = bench.folder / "once.mp4", bench.empty_folder() / "drive.mp4"
    ffmpeg("-i", bench.data / "drives/motorway.mp4", "-an", "-vf", "scale=1920:1080", "-r", "30",
           "-c:v", "libx264", "-preset", "veryfast", "-b:v", "12M", once)
    ffmpeg("-stream_loop", "3", "-i", once, "-c", "copy", video)
    decoding = ffmpeg("-i", video, "-f", "null", "-")
    cpu, clock = bench.cpu_seconds(), time.monotonic()
    (source,) = bench.send("survey", video)["sources"]
    cpu, clock = bench.cpu_seconds() - cpu, time.monotonic() - clock
    print_cells([f"{source['duration']:.0f} s of 1080p H.264 at 30 frames a second",
                 f"{cpu:.1f} s of CPU, {cpu / decoding:.1f} times ffmpeg's decoding; "
                 f"{source['duration'] / clock:.1f} times as fast as it plays"])


def hour(bench: Bench) -> None:
    once, video = bench.folder / "once.mp4", bench.empty_folder() / "drive.mp4"
    drive = make_drive(bench, 0)
    drive.size = 480, 270
    film(drive.frames(5), 5, once)
    for minutes in 5, 60:
        ffmpeg("-stream_loop", "-1", "-i", once, "-t", str(60 * minutes), "-c", "copy", video)
        bench.daemon.forget_peak()
        before = bench.daemon.memory_bytes("VmRSS")
        signs = bench.send("survey", video)["signs"]
        growth = bench.daemon.memory_bytes("VmHWM") - before
        print_cells([f"{minutes} minutes of 480×270, with {len(signs):,} signs",
                     f"the daemon grows by {growth >> 20} MiB"])


SECTIONS = {"real": real, "made-up": made_up, "speed": speed, "hour": hour}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--section", action="append", choices=SECTIONS)
    parser.add_argument("--taught", action="append")
    options = parser.parse_args()
    with running(options.build / "engramd") as (daemon, folder):
        bench = Bench(daemon, folder, options.data, options.taught or ["drawings/gtsrb"])
        print("| Drive | Result |\n| --- | --- |")
        for name in options.section or SECTIONS:
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
