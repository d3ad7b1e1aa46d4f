"""Says what a live camera sees, whenever that changes. For a recording, use the survey instead.

It needs OpenCV and requests, and takes the daemon's key from ENGRAM_API_KEY.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import cv2
import requests


def frames(camera: str) -> Iterator[bytes]:
    capture = cv2.VideoCapture(int(camera) if camera.isdigit() else camera)
    if not capture.isOpened():
        sys.exit(f"error: cannot open the camera {camera}")
    capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # so that a slow reply drops frames, and adds no lag
    while capture.grab():
        yield cv2.imencode(".jpg", capture.retrieve()[1])[1].tobytes()


def detect(session: requests.Session, url: str, frame: bytes) -> Any:
    try:
        reply = session.post(url, data=frame, timeout=60).json()
    except requests.RequestException as fault:
        sys.exit(f"error: {fault}")
    if "error" in reply:
        sys.exit(f"error: {reply['error']}")
    return reply["results"][0]["detections"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("camera", nargs="?", default="0", help="its number, or a stream's URL")
    parser.add_argument("--url", default="http://localhost:8080")
    parser.add_argument("--model", default="road")
    options = parser.parse_args()
    url = f"{options.url.rstrip('/')}/v1/models/{quote(options.model, safe='')}/detect"
    session = requests.Session()
    if key := os.environ.get("ENGRAM_API_KEY"):
        session.headers["Authorization"] = f"Bearer {key}"
    before: list[str] = []
    for number, frame in enumerate(frames(options.camera)):
        labels = sorted(found["label"] or "unknown" for found in detect(session, url, frame))
        if labels != before:
            print(f"frame {number}:", ", ".join(labels) or "nothing", flush=True)
        before = labels


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
