"""Calls the functions of native.h."""

import ctypes
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Native:
    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        name = os.environ.get("ENGRAM_SIMD")
        self.kernels = self.call("engram_kernels_named" if name else "engram_kernels_best",
                                 *filter(None, [name]))
        if not self.kernels:
            raise SystemExit(f"ENGRAM_SIMD asks for '{name}', which this CPU cannot run")

    def call(self, name: str, *arguments: Any, returns: Any = ctypes.c_void_p) -> Any:
        """An int goes as a size or a pointer, a float as a double, and an array as its address."""
        function = self.library[name]
        function.restype = returns
        return function(*map(to_c, arguments))


def to_c(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return np.ctypeslib.as_ctypes(value)
    if isinstance(value, int):
        return ctypes.c_size_t(value)
    if isinstance(value, float):
        return ctypes.c_double(value)
    return os.fsencode(value) if isinstance(value, (str, Path)) else value


class Span(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("size", ctypes.c_size_t)]


def spans(contents: Sequence[bytes]) -> Any:
    return (Span * len(contents))(*(Span(content, len(content)) for content in contents))


def pack(bits: Array) -> Array:
    """Rows of booleans as rows of the words that the core takes."""
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)
