"""Reads the traffic signs in a video, with Engram as the classifier. See docs/pipeline.md."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import requests
from tqdm import tqdm

from boxes import Frame, Sighting, best_of_overlapping, propose
from client import EngramError, Model
from tracks import Track, Tracker

GREEN, GREY, BLACK = (60, 230, 60), (200, 200, 200), (0, 0, 0)


def read_frames(source: Path) -> Iterator[Frame]:
    """Of a video, or of a folder's pictures in the order of their names."""
    if source.is_dir():
        pictures = (cv2.imread(str(path)) for path in sorted(source.iterdir()))
        yield from (picture for picture in pictures if picture is not None)
        return
    video = cv2.VideoCapture(str(source))
    while video.grab():
        yield video.retrieve()[1]


def survey(model: Model, source: Path) -> Iterator[tuple[Frame, list[Sighting]]]:
    """Each frame, with the boxes that the model names in it."""
    frame = None
    for frame in tqdm(read_frames(source), unit=" frames"):
        yield frame, best_of_overlapping(model.recall(frame, propose(frame)))
    if frame is None:
        raise OSError(f"{source} is neither a video nor a folder of pictures")


def ignore(model: Model, source: Path) -> None:
    """The source shows no sign, so whatever gets a name in it is a mistake to learn from."""
    mistakes = 0
    for frame, sightings in survey(model, source):
        if sightings:
            model.reject(frame, [sighting.box for sighting in sightings])
            mistakes += len(sightings)
    print(f"{model.name} has {mistakes} more negative examples")


def annotate(frame: Frame, track: Track) -> None:
    x1, y1, x2, y2 = track.box
    cv2.rectangle(frame, (x1, y1), (x2, y2), GREEN if track.label else GREY, 2)
    if track.label:
        for colour, thickness in (BLACK, 4), (GREEN, 1):
            cv2.putText(frame, track.label, (x1, max(y1 - 8, 14)), cv2.FONT_HERSHEY_DUPLEX, 0.6,
                        colour, thickness, cv2.LINE_AA)


def watch(model: Model, source: Path, out: Path) -> None:
    if out.resolve() == source.resolve():
        raise OSError("the annotated frames need a folder of their own")
    out.mkdir(parents=True, exist_ok=True)
    tracker = Tracker()
    for number, (frame, sightings) in enumerate(survey(model, source)):
        for track in tracker.update(number, sightings):
            annotate(frame, track)
        (out / f"{number:06}.jpg").write_bytes(cv2.imencode(".jpg", frame)[1].tobytes())
    for track in tracker.tracks:
        if track.label:
            print(f"{track.label}: frames {track.first_frame} to {track.last_frame}, "
                  f"{track.votes[track.label]} of {track.votes.total()} votes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://localhost:8080")
    parser.add_argument("--model", default="road")
    commands = parser.add_subparsers(dest="command", required=True)
    teaching = commands.add_parser("teach", help="teach the model a folder of pictures")
    teaching.add_argument("folder", type=Path, help="a subfolder or a picture for each label")
    ignoring = commands.add_parser("ignore", help="teach the model what is no sign")
    ignoring.add_argument("source", type=Path, help="a video, or a folder of frames, with no sign")
    watching = commands.add_parser("watch", help="find the signs in a video")
    watching.add_argument("source", type=Path, help="a video, or a folder of frames")
    watching.add_argument("out", type=Path, help="the folder for the annotated frames")
    options = parser.parse_args()

    model = Model(options.url, options.model, os.environ.get("ENGRAM_API_KEY"))
    try:
        if options.command == "teach":
            print(f"{options.model} has {model.teach(options.folder)} examples")
        elif options.command == "ignore":
            ignore(model, options.source)
        else:
            watch(model, options.source, options.out)
    except requests.ConnectionError:
        sys.exit(f"error: nothing answers at {options.url}; start engramd, or give --url")
    except (EngramError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
