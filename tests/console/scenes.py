"""Small made-up frames with signs, on which a detector is quick to fit."""
import io

import numpy as np
from PIL import Image

from harness.pictures import encode, examples

WIDTH, HEIGHT, SIDE = 320, 200, 48
NAMES = ["stop", "parking", "danger"]


def scene(seed, *signs):
    """A frame with signs, each given as (name, left, top)."""
    ground = np.random.default_rng(seed).integers(60, 200, (5, 8, 3), np.uint8)
    frame = Image.fromarray(ground).resize((WIDTH, HEIGHT), Image.BICUBIC).convert("RGBA")
    for name, left, top in signs:
        sign = Image.open(io.BytesIO(examples()[name])).convert("RGBA").resize((SIDE, SIDE))
        frame.alpha_composite(sign, (left, top))
    return encode(frame.convert("RGB"))


def yolo_dataset():
    files = {"road/data.yaml": f"names: {NAMES}".encode()}
    for i in range(15):
        split, left, top = "train" if i < 12 else "val", 20 + 15 * i, 20 + 37 * i % 110
        files[f"road/images/{split}/{i}.png"] = scene(i, (NAMES[i % 3], left, top))
        centre = (left + SIDE / 2) / WIDTH, (top + SIDE / 2) / HEIGHT
        line = " ".join(map(str, [i % 3, *centre, SIDE / WIDTH, SIDE / HEIGHT]))
        files[f"road/labels/{split}/{i}.txt"] = line.encode()
    return files
