"""Writes small valid files for the fuzz targets to start from: make_seeds.py FOLDER."""

import base64
import importlib
import io
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

ORIENTATION = 0x0112
FILES = {"./stop/a.pbm": b"P1 2 1 0 1", "straße/._b.png": b"litter", "c" * 120 + "/d.txt": b""}


def picture(mode: str, kind: str, **options: Any) -> bytes:
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    saved = io.BytesIO()
    shades = Image.linear_gradient("L").resize((11, 9))
    shades.convert(mode).save(saved, kind, exif=exif.tobytes(), **options)
    return saved.getvalue()


def pngs() -> Iterator[bytes]:
    for mode in ("1", "L", "LA", "I", "P", "RGB", "RGBA"):
        yield picture(mode, "PNG")
    yield picture("P", "PNG", transparency=0)


def jpegs() -> Iterator[bytes]:
    for mode in ("L", "RGB", "CMYK"):
        for progressive in (False, True):
            yield picture(mode, "JPEG", progressive=progressive, optimize=True)


def pnms() -> Iterator[bytes]:
    yield from (b"P1 # note\n2 2\n0110", b"P2 2 1 7 0 7", b"P3 1 1 65535 1 2 3")
    for mode in ("1", "L", "I", "RGB"):
        yield picture(mode, "PPM")


def other_pictures() -> Iterator[bytes]:
    for mode in ("1", "P", "RGB", "RGBA"):
        yield from (picture(mode, kind) for kind in ("BMP", "GIF", "WebP"))
    yield picture("RGBA", "WebP", lossless=True)
    yield picture("P", "BMP").replace(b"\1\0\10\0\0", b"\1\0\10\0\1", 1)  # read as runs
    for mode in ("1", "LA", "P", "I", "F", "RGBA", "CMYK"):
        yield from (picture(mode, "TIFF", compression=packing) for packing in ("raw", "packbits"))


def tables() -> Iterator[bytes]:
    yield b"Title;;\r\n;a;b;c;class\r\n0;1,5;2;TRUE;x\r\n1;1,234;NA;0;\"y;\"\r\n"
    yield b"# a b c\n1e0 2 3\n0 1 2\n# end"
    yield b"0,1,2,3\nid,1,,2\n"
    header = b"{'descr': '<f2', 'fortran_order': False, 'shape': (1, 4), }\n"
    yield b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + bytes(8)


def tar(flavour: int, compressed: bool) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz" if compressed else "w", format=flavour) as out:
        for name, content in FILES.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            out.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def archives() -> Iterator[bytes]:
    for flavour in (tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT):
        yield tar(flavour, compressed=False)
    yield tar(tarfile.PAX_FORMAT, compressed=True)
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", method) as out:
            for name, content in FILES.items():
                out.writestr(zipfile.ZipInfo(name), content, method)
        yield packed.getvalue()


def forms() -> Iterator[bytes]:
    for names in (b"name=a", b'name="a"; filename="b\\"%22"', b"name=a;\n filename*=UTF-8''%C3%9F"):
        part = b"--X\r\nContent-Disposition: form-data; " + names + b"\r\n\r\ncontent\r\n"
        yield part + part + b"--X--\r\n"
        yield b'multipart/form-data; boundary="X"\0preamble\r\n' + part + b"--X--"


def datasets() -> Iterator[bytes]:
    """The layouts of the black-box tests, as tests/unit/server/datasets/packed.h reads them."""
    sys.path.append(str(Path(__file__).parents[1] / "api"))
    for files in importlib.import_module("harness.datasets").LAYOUTS.values():
        yield b"\1" + b"".join(
            b"\f%s\n%s" % (path.encode(), b"" if content.startswith(b"\x89PNG") else content)
            for path, content in files.items())
    yield b"\1\ftrain/a/1.png\ftrain/b/images/1.png\ftrain/2.png\fval/a/1.png"


def main(folder: Path) -> None:
    seeds = {
        "archive": list(archives()),
        "base64": [b"data:image/png;base64,AAEC", base64.urlsafe_b64encode(b"\xfb\xff") + b"\n"],
        "dataset": list(datasets()),
        "format": [b"<?xml?><svg>", picture("L", "BMP"), *pnms(), *archives()],
        "jpeg": list(jpegs()),
        "multipart": list(forms()),
        "picture": list(other_pictures()),
        "png": list(pngs()),
        "pnm": list(pnms()),
        "table": list(tables()),
    }
    for target, files in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(files):
            (folder / target / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
