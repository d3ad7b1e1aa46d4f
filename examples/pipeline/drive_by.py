"""Composes a clip of a drive past signs, or else bare posts: drive_by.py CLIP.avi [PICTURE...]"""

import sys
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from boxes import Frame

WIDTH, HEIGHT, HORIZON = 640, 360, 190
FRAMES_A_SIGN = 20
FAR, NEAR = 3.2, 1.1  # the distances at which a sign appears and leaves
SIDE = 110  # of a sign at distance 1, in pixels


def landscape() -> Frame:
    random = np.random.default_rng(1)
    frame = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    frame[:HORIZON] = np.linspace((215, 170, 120), (230, 215, 200), HORIZON)[:, np.newaxis]
    frame[HORIZON:] = 60, 125, 85
    for x, radius, green in random.integers((0, 10, 70), (WIDTH, 34, 125), (24, 3)).tolist():
        cv2.circle(frame, (x, HORIZON - radius // 2), radius, (40, green, 45), -1, cv2.LINE_AA)
    road = np.array([(310, HORIZON), (330, HORIZON), (560, HEIGHT), (80, HEIGHT)])
    cv2.fillPoly(frame, [road], (95, 92, 90), cv2.LINE_AA)
    return frame


def plant(frame: Frame, sign: Frame, distance: float, roadside: int) -> None:
    """Draws a sign on its post, at the right (+1) or left (-1) of the road."""
    side = round(SIDE / distance)
    x, y = WIDTH // 2 + round(roadside * 260 / distance), HORIZON - round(110 / distance)
    cv2.line(frame, (x, y), (x, HORIZON + round(150 / distance)), (130, 130, 130), side // 14)
    scaled = cv2.resize(sign, (side, side), interpolation=cv2.INTER_AREA)
    opacity = scaled[..., 3:] / 255
    behind = frame[y - side // 2:, x - side // 2:][:side, :side]
    behind[:] = opacity * scaled[..., :3] + (1 - opacity) * behind


def drive(signs: Sequence[Frame]) -> Iterator[Frame]:
    """The frames as a poor camera sees them: dim, soft and grainy."""
    random = np.random.default_rng(2)
    for number, sign in enumerate(signs):
        for distance in np.linspace(FAR, NEAR, FRAMES_A_SIGN):
            frame = landscape()
            plant(frame, sign, distance, -1 if number % 2 else 1)
            seen = 0.8 * cv2.GaussianBlur(frame, (0, 0), 0.7) + random.normal(0, 3, frame.shape)
            yield seen.clip(0, 255).astype(np.uint8)


def read_sign(path: str) -> Frame:
    picture = cv2.imread(path, cv2.IMREAD_UNCHANGED)
    if picture is None:
        sys.exit(f"error: {path} is not a picture")
    conversion = cv2.COLOR_GRAY2BGRA if picture.ndim == 2 else cv2.COLOR_BGR2BGRA
    return np.asarray(cv2.cvtColor(picture, conversion))


def main(clip: str, paths: Sequence[str]) -> None:
    signs = [read_sign(path) for path in paths] or [np.zeros((1, 1, 4), np.uint8)] * 2
    video = cv2.VideoWriter(clip, cv2.CAP_OPENCV_MJPEG, cv2.VideoWriter_fourcc(*"MJPG"), 15,
                            (WIDTH, HEIGHT))
    if not video.isOpened():
        sys.exit(f"error: cannot write {clip}; its folder must exist, and its name end in .avi")
    for frame in drive(signs):
        video.write(frame)
    video.release()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
