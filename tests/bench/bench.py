"""Prints the table of docs/performance.md. Fails if answers disagree, never for being slow."""

import argparse
import ctypes
from pathlib import Path

from native import Native
from rows_art1 import art1
from rows_frames import frames
from rows_hamming import hamming
from rows_hopfield import hopfield
from rows_inputs import batch
from rows_photo import photo, photo_growth
from rows_serving import http, latency, workers
from setting import Setting
from table import print_cells, print_head

FAMILIES = {family.__name__: family
            for family in (hopfield, http, hamming, art1, photo, photo_growth, batch, frames,
                           workers, latency)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--gtsrb", type=Path)
    parser.add_argument("--yolo-python", type=Path)
    parser.add_argument("--row", action="append", choices=FAMILIES)
    options = parser.parse_args()

    native = Native(options.build / "libbench.so")
    setting = Setting(native, options.build / "engramd", options.data, options.gtsrb,
                      options.yolo_python)
    kernels = native.call("engram_kernels_name", native.kernels, returns=ctypes.c_char_p)
    print_head(kernels.decode(), "Work", "Engram", "Beside", "Its figure", "Ratio", "Answers")
    for name in options.row or FAMILIES:
        for row in FAMILIES[name](setting):
            print_cells(row)


if __name__ == "__main__":
    main()
