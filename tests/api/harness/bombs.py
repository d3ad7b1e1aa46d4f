"""Small bodies that ask for far more memory or time than their size suggests."""
import struct
import zlib

from harness.pictures import examples

MEBIBYTE = 1 << 20


def _chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def _zeros(mebibytes):
    """Raw deflate. A block that ends in a full flush can simply be repeated."""
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(MEBIBYTE)) + packer.flush(zlib.Z_FULL_FLUSH)
    return block * mebibytes + packer.flush()


def blank_png(side, rows=None):
    """One bit a pixel, with `rows` of its rows present."""
    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    pixels = zlib.compress(bytes((1 + (side + 7) // 8) * (side if rows is None else rows)))
    return (b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", pixels)
            + _chunk(b"IEND", b""))


def png_with_texts():
    """The example stop sign with a hundred compressed texts of 7 MB."""
    text = _chunk(b"zTXt", b"Comment\0\0" + zlib.compress(bytes(7_000_000)))
    return examples()["stop"][:33] + text * 100 + examples()["stop"][33:]


def empty_objects(before, after):
    return before + b"{}," * 5_000_000 + b"{}" + after


def _zip_records(name, packed, size, offset):
    common = struct.pack("<HHHIIIIHH", 20, 0, 8, 0, 0, len(packed), size, len(name), 0)
    return (b"PK\3\4" + common + name + packed,
            b"PK\1\2\x14\0" + common + struct.pack("<HHHII", 0, 0, 0, 0, offset) + name)


def _zip(files, directory):
    return files + directory + b"PK\5\6" + struct.pack("<HHHHIIH", 0, 0, 1, 1, len(directory),
                                                       len(files), 0)


def zip_of_zeros(count, mebibytes, stated=None):
    packed, files, directory = _zeros(mebibytes), b"", b""
    for number in range(count):
        file, record = _zip_records(b"%d.png" % number, packed, stated or mebibytes * MEBIBYTE,
                                    len(files))
        files, directory = files + file, directory + record
    return _zip(files, directory)


def zip_with_directory_of(records):
    """It declares one file, and its directory lists that file again and again."""
    file, record = _zip_records(b"a", _zeros(0), 0, 0)
    return _zip(file, record * records)


def gzip_of_zeros(mebibytes):
    return b"\x1f\x8b\x08" + bytes(7) + _zeros(mebibytes) + bytes(8)
