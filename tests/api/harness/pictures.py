"""Pictures, bits and archives for the tests. Bits are NumPy arrays of 0 and 1; 1 is ink."""
import base64
import functools
import io
import tarfile
import zipfile

import numpy as np
from PIL import Image

from harness import ROOT


def encode(pixels, format="PNG", **options):
    """A picture file from a Pillow image, or from an array of grey, RGB or RGBA bytes."""
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def decode(picture):
    """The grey pixels of a picture file, given as bytes or as base64."""
    picture = base64.b64decode(picture) if isinstance(picture, str) else picture
    return np.asarray(Image.open(io.BytesIO(picture)).convert("L"))


def png(bits, width=None):
    """Black ink on white. Flat bits make a square, unless `width` is given."""
    bits = np.asarray(bits)
    if bits.ndim == 1:
        bits = bits.reshape(-1, width or round(bits.size ** 0.5))
    return encode(255 * (1 - bits), compress_level=1)


def ink(picture):
    """The flat bits of a black-and-white picture file."""
    return np.uint8(decode(picture).ravel() < 128)


def b64(data):
    return base64.b64encode(data).decode()


def to_text(bits):
    return (np.uint8(bits).ravel() + ord("0")).tobytes().decode()


def to_bits(text):
    return np.frombuffer(text.encode(), np.uint8) - ord("0")


def random_bits(seed, *shape, density=0.5):
    return np.uint8(np.random.default_rng(seed).random(shape) < density)


def flip(bits, share, rng):
    """A copy of flat `bits` with exactly that share of them flipped."""
    noisy = np.array(bits, np.uint8)
    noisy[rng.choice(noisy.size, round(share * noisy.size), replace=False)] ^= 1
    return noisy


def as_inputs(rows, labels=None):
    """JSON inputs for rows of bits."""
    inputs = [{"bits": to_text(row)} for row in rows]
    if labels is None:
        return inputs
    return [{**item, "label": str(label)} for item, label in zip(inputs, labels, strict=True)]


@functools.cache
def examples(folder="signs"):
    """{label: PNG} for examples/signs or examples/noisy."""
    paths = sorted((ROOT / "examples" / folder).glob("*.png"))
    return {path.stem: path.read_bytes() for path in paths}


def as_parts(pictures):
    """Multipart files for {label: PNG}."""
    return [("image", f"{label}.png", picture) for label, picture in pictures.items()]


def tar(files, compression=""):
    """An archive of {path: bytes}; `compression` may be "gz"."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def untar(archive):
    """{path: content}. No path may come twice."""
    with tarfile.open(fileobj=io.BytesIO(archive)) as packed:
        files = {member.name: packed.extractfile(member).read() for member in packed}
        assert len(files) == len(packed.getmembers())
    return files


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """An archive of {path: bytes}."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return file.getvalue()
