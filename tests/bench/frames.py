"""Measures the detector through the daemon, with default settings: see docs/pipeline.md."""

import argparse
import collections
import io
import json
import random
import tarfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from annotated import (Box, Find, Frame, average_precision, match, mean_average_precision, overlap,
                       read_gtsdb, read_voc, read_yolo)
from daemon import Daemon, running

MODEL = "/v1/models/road"
TIMED_FRAMES = 40
SUNSET_FRAME, SUNSET_BOX = 43, "1045,271,1117,342"
WHEEL_FRAME, WHEEL_BOX = "00040.jpg", [763, 559, 817, 610]


def show(name: str, figure: str) -> None:
    print(f"  {name:<58}{figure}", flush=True)


def cpu_of(action: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> float:
    before = clock()
    action()
    return clock() - before


def decode(file: bytes) -> Any:
    return cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR)


def encode(pixels: Any) -> bytes:
    return bytes(cv2.imencode(".png", pixels, [cv2.IMWRITE_PNG_COMPRESSION, 1])[1])


def tar(files: Mapping[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as writer:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            writer.addfile(member, io.BytesIO(content))
    return archive.getvalue()


def as_coco(frames: Sequence[Frame]) -> bytes:
    """One archive, so that the frames are taught in one request however many they are."""
    labels = sorted({label for frame in frames for label, _ in frame.objects if label})
    index = {
        "categories": [{"id": number, "name": label} for number, label in enumerate(labels)],
        "images": [{"id": number, "file_name": frame.path.name}
                   for number, frame in enumerate(frames)],
        "annotations": [{"image_id": number, "category_id": labels.index(label),
                         "bbox": [x1, y1, x2 - x1, y2 - y1]} for number, frame in enumerate(frames)
                        for label, (x1, y1, x2, y2) in frame.objects if label],
    }
    return tar({"annotations.json": json.dumps(index).encode(),
                **{frame.path.name: frame.path.read_bytes() for frame in frames}})


def drawings_in(folder: Path) -> dict[str, bytes]:
    """Each in a folder named for its label."""
    return {f"{path.stem if path.parent == folder else path.parent.name}/{path.name}":
            path.read_bytes() for path in sorted(folder.rglob("*.*"))}


@contextmanager
def model(options: argparse.Namespace, has_crops: bool = False) -> Iterator[Daemon]:
    with running(options.build / "engramd") as (daemon, _):
        daemon.ask("PUT", MODEL, json={"kind": "photo"})
        if has_crops:
            daemon.send(f"{MODEL}/train", options.data / "gtsrb-sample/train.tar")
            daemon.await_fits(MODEL)
        yield daemon


def teach(daemon: Daemon, name: str, body: bytes, **query: str) -> None:
    """Shows what it costs until the model has settled. A new daemon need not rest before a fit."""
    daemon.stop()
    daemon.start()
    before = daemon.cpu_seconds()
    daemon.ask("POST", f"{MODEL}/train", data=body, params=query)
    daemon.await_fits(MODEL)
    show(f"Teaching {name}", f"{daemon.cpu_seconds() - before:.1f} s of CPU, "
                             f"in {daemon.memory_bytes('VmHWM') / 1e9:.2f} GB")


def detect(daemon: Daemon, file: bytes, **query: float) -> Any:
    (result,) = daemon.ask("POST", f"{MODEL}/detect", data=file, params=query)["results"]
    return result["detections"]


def named(daemon: Daemon, file: bytes) -> list[Any]:
    return [each for each in detect(daemon, file) if each["label"]]


def lies_on(detection: Any, boxes: Iterable[Box]) -> bool:
    return any(overlap(detection["box"], box) >= 0.5 for box in boxes)


def report(name: str, daemon: Daemon, frames: Sequence[Frame],
           marked: Sequence[str] | None = None) -> list[Find]:
    """A find with a label that is not `marked` in the frames counts only on a marked object."""
    every: list[Find] = []
    others = 0
    for frame in frames:
        boxes = [box for _, box in frame.objects]
        found = detect(daemon, frame.path.read_bytes(), min_score=0)
        counted = [each for each in found
                   if marked is None or each["label"] in marked or lies_on(each, boxes)]
        others += sum(each["score"] >= 0.5 for each in found if each not in counted)
        every += match(frame, counted)
    count = sum(len(frame.objects) for frame in frames)
    usual = [find.size is not None for find in every if find.score >= 0.5]
    show(name, f"precision {sum(usual) / max(len(usual), 1):.1%}, "
               f"recall {sum(usual) / count:.1%} of {count}, "
               f"AP {average_precision(every, count):.3f}, "
               f"mAP {mean_average_precision(every, frames):.3f}"
               + (f", and {others} other signs named" if marked else ""))
    bands = [[find.size is not None for find in every if least <= find.score < most]
             for least, most in ((0.5, 0.8), (0.8, 0.95), (0.95, 2))]
    show("  right, of those scored from 0.5, 0.8 and 0.95",
         ", ".join(f"{sum(band)} of {len(band)}" for band in bands))
    return every


def in_grey(pixels: Any, frame: Frame) -> Iterator[tuple[Any, Frame]]:
    yield cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), frame


def interlaced(pixels: Any, frame: Frame) -> Iterator[tuple[Any, Frame]]:
    pixels[1::2] = np.roll(pixels[1::2], 3, axis=1)
    yield pixels, frame


def cut_off(pixels: Any, frame: Frame) -> Iterator[tuple[Any, Frame]]:
    """For each object, a part of the frame whose right edge takes off a quarter of it."""
    for label, (left, top, right, bottom) in frame.objects:
        edge = round(right - (right - left) / 4)
        yield pixels[:, :edge], Frame(frame.path, [(label, [left, top, edge, bottom])])


def report_hazards(daemon: Daemon, frames: Sequence[Frame]) -> None:
    count = sum(len(frame.objects) for frame in frames)
    for name, spoil in ("in grey", in_grey), ("interlaced", interlaced), ("cut off", cut_off):
        right = sum(find.size is not None for frame in frames
                    for pixels, spoilt in spoil(decode(frame.path.read_bytes()), frame)
                    for find in match(spoilt, detect(daemon, encode(pixels))))
        show(f"  recall, {name}", f"{right / count:.1%}")


def report_speed(daemon: Daemon, frames: Sequence[Frame]) -> None:
    """The two take turns on each frame, so that a busy machine slows them alike."""
    ours = decoding = 0.0
    for file in [frame.path.read_bytes() for frame in frames[:TIMED_FRAMES]]:
        ours += cpu_of(partial(detect, daemon, file), daemon.cpu_seconds)
        decoding += cpu_of(partial(decode, file))
    show("  CPU time of detect, in all", f"{1000 * ours / TIMED_FRAMES:.1f} ms a frame, "
                                         f"{ours / decoding:.1f} times its decoding")


def report_moved(name: str, daemon: Daemon, frames: Sequence[Frame],
                 change: Callable[[], None]) -> None:
    """How many of the finds in other frames a change takes away or adds."""
    before = [named(daemon, frame.path.read_bytes()) for frame in frames]
    change()
    after = [named(daemon, frame.path.read_bytes()) for frame in frames]
    lost, added = (sum(not lies_on(each, [other["box"] for other in others
                                          if other["label"] == each["label"]])
                       for finds, others in zip(first, second) for each in finds)
                   for first, second in ((before, after), (after, before)))
    show(f"  {name}", f"{lost} lost and {added} added, of {sum(map(len, before))}")


def sunset_frames(data: Path) -> list[bytes]:
    video = cv2.VideoCapture(str(data / "drives/sunset.mp4"))
    return [encode(video.read()[1]) for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT)))]


def report_sunset(name: str, daemon: Daemon, files: Sequence[bytes]) -> None:
    counts = collections.Counter(each["label"] for file in files for each in named(daemon, file))
    show(f"  {name}", ", ".join(f"{label} {count}" for label, count in counts.most_common()))


def drawings(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    files = drawings_in(options.data / "drawings/gtsrb")
    with model(options) as daemon:
        teach(daemon, f"{len(files)} drawings", tar(files))
        report("Drawings alone", daemon, val)
        report_speed(daemon, val)
        report_sunset("named in the sunset", daemon, sunset_frames(options.data))
        name, file = next(iter(drawings_in(options.data / "drawings/more").items()))
        report_moved("finds moved", daemon, val,
                     partial(teach, daemon, "one more drawing", tar({name: file}),
                             label_from="folder"))


def backgrounds(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    with model(options) as daemon:
        footage = tar({frame.path.name: frame.path.read_bytes() for frame in train[:300:3]})
        daemon.ask("POST", f"{MODEL}/train", data=footage, params={"background": "true"})
        teach(daemon, "drawings, after 100 backgrounds",
              tar(drawings_in(options.data / "drawings/gtsrb")))
        report("Drawings and 100 unannotated frames", daemon, val)


def catalogue(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    files = drawings_in(options.data / "drawings/gtsrb")
    marked = [name.split("/")[0] for name in files]
    files |= drawings_in(options.data / "drawings/more")
    with model(options) as daemon:
        teach(daemon, f"{len(files)} drawings", tar(files))
        report("The whole catalogue", daemon, val, marked)
        report_speed(daemon, val)


def thousand(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    """Made up from the drawings, by swapping their colours and turning them."""
    files = {}
    sources = list(drawings_in(options.data / "drawings/gtsrb").values())
    for number in range(1000):
        variant, index = divmod(number, len(sources))
        pixels = cv2.imdecode(np.frombuffer(sources[index], np.uint8), cv2.IMREAD_UNCHANGED)
        order = [[0, 1, 2], [2, 1, 0], [1, 2, 0], [0, 2, 1], [2, 2, 0]][variant // 4]
        files[f"{number}/drawing.png"] = encode(np.rot90(pixels[..., [*order, 3]], variant % 4))
    with model(options) as daemon:
        teach(daemon, f"{len(files)} drawings", tar(files))
        report_speed(daemon, val)


def german(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    with model(options, has_crops=True) as daemon:
        teach(daemon, f"{len(train)} frames, after the crops", as_coco(train))
        report(f"Crops and {len(train)} frames", daemon, val)
        report_hazards(daemon, val)
        report_speed(daemon, val)
        files = sunset_frames(options.data)
        report_sunset("named in the sunset", daemon, files)
        teach(daemon, "one 60 of the sunset", files[SUNSET_FRAME], label="speed-60", box=SUNSET_BOX)
        report_sunset("named in the sunset", daemon, files)


def corrections(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    (corrected,) = [frame for frame in val if frame.path.name == WHEEL_FRAME]
    others = [frame for frame in val if frame is not corrected]

    def report_wheel(name: str) -> None:
        file = corrected.path.read_bytes()
        copies = file, bytes(cv2.imencode(".jpg", decode(file))[1])
        show(f"  the wheel and its copy, {name}", ", ".join(
            str([each["label"] for each in named(daemon, copy) if lies_on(each, [WHEEL_BOX])])
            for copy in copies))

    with model(options, has_crops=True) as daemon:
        teach(daemon, "every tenth frame, after the crops", as_coco(train[::10]))
        report(f"Crops and {len(train[::10])} frames", daemon, val)
        report_wheel("at first")
        report_moved("finds moved", daemon, others,
                     partial(teach, daemon, "the wheel's frame", as_coco([corrected])))
        report_wheel("once it is taught")
        for frame in train[:30:10]:
            (label, (left, top, right, bottom)), *rest = frame.objects
            moved = Frame(frame.path, [(label, [left + 1, top, right + 1, bottom]), *rest])
            report_moved("finds moved", daemon, others,
                         partial(teach, daemon, "a box one pixel aside", as_coco([moved])))
        teach(daemon, "as many frames again", as_coco(train[5::10]))
        report_wheel("after those")


def frames(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    with model(options) as daemon:
        teach(daemon, f"{len(train)} frames", as_coco(train))
        report(f"Only {len(train)} frames", daemon, val)


def unmarked(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    coin = random.Random(1)
    with model(options, has_crops=True) as daemon:
        teach(daemon, "frames with half of their boxes", as_coco([
            Frame(frame.path, [each for each in frame.objects if coin.random() < 0.5])
            for frame in train]))
        report("Crops and all frames, with half of the boxes left out", daemon, val)


def read_approach(folder: Path) -> list[Frame]:
    return read_yolo(folder, folder, (folder / "classes.txt").read_text().splitlines())


def us(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    with model(options) as daemon:
        teach(daemon, "three US approaches", as_coco([
            frame for name in ("speed45", "speed50", "stopA")
            for frame in read_approach(options.data / "drives/us" / name)]))
        report("US: the fourth approach", daemon, read_approach(options.data / "drives/us/stopB"))


def voc(options: argparse.Namespace, train: list[Frame], val: list[Frame]) -> None:
    """Neighbouring pictures often show one place, so they are held out in runs of ten."""
    if not options.voc:
        return
    pictures = read_voc(options.voc)
    held_out = [frame for number, frame in enumerate(pictures) if number // 10 % 5 == 4]
    with model(options) as daemon:
        teach(daemon, "VOC", as_coco([frame for frame in pictures if frame not in held_out]))
        every = report(f"VOC: {len(pictures) - len(held_out)} pictures", daemon, held_out)
    labels = [label for frame in held_out for label, _ in frame.objects if label]
    for label in sorted(set(labels)):
        finds = (find for find in every if find.label == label)
        show(f"  {label}", f"AP {average_precision(finds, labels.count(label)):.3f} "
                           f"of {labels.count(label)}")


def main() -> None:
    sections = {each.__name__: each for each in (
        drawings, backgrounds, catalogue, thousand, german, corrections, frames, unmarked, us, voc)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--voc", type=Path)
    parser.add_argument("--section", action="append", choices=sections)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    train, val = (read_gtsdb(options.data, split) for split in ("train", "val"))
    for name in options.section or sections:
        sections[name](options, train, val)


if __name__ == "__main__":
    main()
