"""A PNG decoder that owes nothing to libpng, for files that are known to be valid."""
import struct
import zlib

import numpy as np

CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
         (0, 1, 1, 2)]


def _chunks(file):
    chunks, at = {}, 8
    while at < len(file):
        size, name = struct.unpack_from(">I4s", file, at)
        chunks[name] = chunks.get(name, b"") + file[at + 8:at + 8 + size]
        at += size + 12
    return chunks


def _unfilter(method, row, above, step):
    for i, b in enumerate(above):
        a, c = (row[i - step], above[i - step]) if i >= step else (0, 0)
        paeth = min(a, b, c, key=lambda value: abs(a + b - c - value))
        row[i] = (row[i] + (0, a, b, (a + b) // 2, paeth)[method]) % 256
    return row


def _samples(chunks):
    width, height, depth, colour, _, _, interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    samples = np.zeros((height, width, CHANNELS[colour]), int)
    stream = iter(zlib.decompress(chunks[b"IDAT"]))
    for x, y, x_step, y_step in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        part = samples[y::y_step, x::x_step]
        row = [0] * ((part[:1].size * depth + 7) // 8)
        for line in part if part.size else ():
            method = next(stream)
            row = _unfilter(method, [next(stream) for _ in row], row,
                            max(1, CHANNELS[colour] * depth // 8))
            bits = np.unpackbits(np.uint8(row))[:line.size * depth]
            line[:] = bits.reshape(*line.shape, depth) @ 2 ** np.arange(depth)[::-1]
    return samples, colour, 2 ** depth - 1


def grey_on_white(file):
    """Unrounded grey levels from 0 to 255, by Rec. 601 and with no gamma."""
    chunks = _chunks(file)
    samples, colour, most = _samples(chunks)
    transparent = chunks.get(b"tRNS", b"")
    if colour == 3:
        index = samples[..., 0]
        colours = np.frombuffer(chunks[b"PLTE"], np.uint8).reshape(-1, 3)[index] / 255
        alpha = np.frombuffer(transparent.ljust(256, b"\xff"), np.uint8)[index] / 255
    elif colour in (4, 6):
        colours, alpha = samples[..., :-1] / most, samples[..., -1] / most
    else:
        colours = samples / most
        alpha = (samples != np.frombuffer(transparent, ">u2")).any(axis=2) if transparent else 1
    grey = colours @ ([0.299, 0.587, 0.114] if colours.shape[2] == 3 else [1])
    return 255 * (grey * alpha + 1 - alpha)
