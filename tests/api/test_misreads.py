"""Pictures and boxes that could be misread without a word, and damaged ones among good ones."""
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from harness.pictures import b64, decode, encode, examples, png, random_bits, tar, zipped

BITS = random_bits(1, 8, 8)
SHADES = np.arange(64).reshape(8, 8) * 255 // 63
STOP, DANGER = examples()["stop"], examples()["danger"]
BLANK = encode(np.full((30, 30, 3), (200, 30, 30)))


@pytest.fixture(scope="module")
def seen(api):
    """A function that gives the grey pixels that a file was read as."""
    def read(picture):
        model = api.create(kind="photo")
        model.train(picture, negative=True)
        return np.int32(decode(model.get("/patterns/1", headers={"Accept": "image/png"}).ok()))
    return read


def deep(samples, format):
    if format == "PNM":
        return b"P5 8 8 65535\n" + samples.astype(">u2").tobytes()
    return encode(Image.fromarray(np.uint16(samples)), format)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PNM"])
@pytest.mark.parametrize("white", [255, 1023, 4095, 16383, 65535])
def test_a_camera_of_any_depth_gives_the_picture_that_8_bits_would(seen, format, white):
    shades = SHADES // 2 + 60
    assert abs(seen(deep(np.round(shades * white / 255), format)) - shades).max() <= 1


@pytest.mark.parametrize("picture", [
    deep(29000 + 3 * SHADES, "PNG"), deep(7000 + SHADES, "TIFF"),
    encode(Image.fromarray(np.float32(SHADES / 10 - 5)), "TIFF"),
    encode(Image.fromarray(np.float32(SHADES / 255)), "TIFF"),
    encode(Image.fromarray(np.int32(SHADES * 1000 - 99999)), "TIFF"),
], ids=["centikelvin", "thermal counts", "celsius", "floats", "signed"])
def test_a_narrow_range_is_spread_over_the_8_bits(seen, picture):
    assert abs(seen(picture) - SHADES).max() <= 1


def test_a_dark_picture_that_was_only_widened_stays_dark(seen):
    assert np.array_equal(seen(deep(SHADES // 16 * 257, "PNG")), SHADES // 16)


def bmp(depth, pixels, compression=0, palette=b"", masks=(), height=-8):
    """A BMP of 8 by 8 pixels, with the top row first unless `height` is 8."""
    header = struct.pack(f"<iiHHI20x{len(masks)}I", 8, height, 1, depth, compression, *masks)
    start = struct.pack("<I", 4 + len(header)) + header + palette
    return b"BM" + struct.pack("<I4xI", 14 + len(start + pixels), 14 + len(start)) + start + pixels


GREYS = np.uint8(np.arange(256).repeat(4)).tobytes()


def test_a_bmp_s_unused_byte_is_no_alpha(seen):
    pixels = np.uint8(np.dstack([SHADES, SHADES, SHADES, 255 * BITS]))
    assert np.array_equal(seen(bmp(32, pixels.tobytes())), SHADES)


def test_a_bmp_may_have_bit_fields_or_the_oldest_header(seen):
    five = SHADES // 8
    for picture in (bmp(16, np.uint16(five * 0x421).tobytes()),
                    bmp(16, np.uint16(five * 0x841).tobytes(), 3, masks=(0xF800, 0x7C0, 0x1F))):
        assert np.array_equal(seen(picture), np.round(five * 255 / 31))
    os2 = b"BM" + struct.pack("<I4xIIHHHH", 858, 794, 12, 8, 8, 1, 8)
    palette = np.uint8(np.arange(256).repeat(3)).tobytes()
    assert np.array_equal(seen(os2 + palette + np.uint8(SHADES[::-1]).tobytes()), SHADES)


@pytest.mark.parametrize("depth, compression, runs, bottom_row", [
    (8, 1, b"\3\11" b"\0\3\1\2\3\0" b"\2\7", [9, 9, 9, 1, 2, 3, 7, 7]),
    (4, 2, b"\3\x9A" b"\0\5\x12\x34\x50\0", [9, 10, 9, 1, 2, 3, 4, 5]),
])
def test_a_bmp_may_be_in_runs(api, seen, depth, compression, runs, bottom_row):
    runs += b"\0\0" b"\0\2\3\2" b"\1\xFF" b"\0\1"  # a row's end, a jump, a pixel, the end
    expected = np.zeros((8, 8))
    expected[7], expected[4, 3] = bottom_row, 2 ** depth - 1
    picture = bmp(depth, runs, compression, GREYS[:4 << depth], height=8)
    assert np.array_equal(seen(picture), expected)
    api.create().post("/train", picture[:-2], label="x").fails(400, "invalid_picture", "truncated")


def on_clear(shade, format):
    pixels = np.zeros((8, 8, 4))
    pixels[BITS == 1] = shade, shade, shade, 255
    if format == "BMP":
        return bmp(32, np.uint8(pixels).tobytes(), 3, masks=[255 << at for at in (0, 8, 16, 24)])
    return encode(pixels, format, **({"lossless": True} if format == "WebP" else {}))


@pytest.mark.parametrize("format", ["PNG", "WebP", "TIFF", "GIF", "BMP"])
def test_the_background_is_black_only_where_white_would_leave_a_blank(seen, format):
    assert np.array_equal(seen(on_clear(255, format)), 255 * BITS)
    assert np.array_equal(seen(on_clear(200, format)), 255 - 55 * BITS)


def test_a_picture_with_nothing_on_it_is_white(seen):
    assert (seen(encode(np.zeros((8, 8, 4)))) == 255).all()


def tiff(tags, blocks):
    """A TIFF with these tags, whose strips or tiles are `blocks`."""
    places = 8 + np.cumsum([0] + [len(block) for block in blocks])
    offsets, counts = (324, 325) if 322 in tags else (273, 279)
    tags = {256: [8], 257: [8], **tags, offsets: places[:-1], counts: list(map(len, blocks))}
    body, entries = b"".join(blocks), b""
    for tag, values in sorted(tags.items()):
        entries += struct.pack("<HHII", tag, 4, len(values),
                               values[0] if len(values) == 1 else 8 + len(body))
        body += struct.pack(f"<{len(values)}I", *values)
    return b"II*\0" + struct.pack("<I", 8 + len(body)) + body + struct.pack(
        "<H", len(tags)) + entries + bytes(4)


def test_a_tiff_may_lie_in_planes_and_tiles(seen):
    grey = np.uint8(SHADES)
    strips = [grey[top:top + 3].tobytes() for top in (0, 3, 6)]
    assert np.array_equal(seen(tiff({258: [8] * 3, 262: [2], 277: [3], 278: [3], 284: [2]},
                                    strips * 3)), SHADES)
    assert np.array_equal(seen(tiff({258: [8], 262: [1], 322: [16], 323: [16]},
                                    [np.pad(grey, (0, 8)).tobytes()])), SHADES)
    assert np.array_equal(seen(tiff({258: [16], 262: [0]}, [np.uint16(SHADES * 257).tobytes()])),
                          255 - SHADES)


def test_a_deep_tiff_may_be_in_inks(seen):
    grey, black = 65535 - SHADES * 257, np.full((8, 8), 32768)
    inks = np.uint16([grey, grey, grey, black])
    tags = {258: [16] * 4, 262: [5], 277: [4]}
    for picture in (tiff(tags, [np.dstack(inks).tobytes()]),
                    tiff({**tags, 284: [2]}, [ink.tobytes() for ink in inks])):
        assert abs(seen(picture) - SHADES / 2).max() <= 1


@pytest.mark.parametrize("picture, status, code, word", [
    (tiff({258: [8], 262: [1], 254: [1]}, [bytes(64)]), 415, "unsupported_format", "preview"),
    (tiff({258: [8], 262: [1], 322: [32768], 323: [32768], 259: [8]}, [bytes(9)]),
     413, "picture_too_large", "tiles"),
    (tiff({256: [9000], 257: [9000], 258: [8], 262: [1], 259: [8]}, [bytes(9)]),
     413, "picture_too_large", "9000x9000"),
    (tiff({258: [8], 262: [1], 259: [8]}, [zlib.compress(bytes(32))]),
     400, "invalid_picture", "TIFF"),
    (bmp(8, b"\2" * 64, palette=GREYS[:8]), 400, "invalid_picture", "palette"),
    (b"GIF89a\xff\xff\xff\xff" + encode(SHADES, "GIF")[10:], 413, "picture_too_large", "65535"),
    (encode(SHADES, "BMP").replace(struct.pack("<ii", 8, 8), struct.pack("<ii", 9000, -9000), 1),
     413, "picture_too_large", "9000x9000"),
    (encode(SHADES, "BMP").replace(b"\1\0\10\0\0", b"\1\0\10\0\4", 1),
     415, "unsupported_format", "compressed"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_the_limits_hold_for_every_format(api, picture, status, code, word):
    api.create().post("/train", picture, label="x").fails(status, code, word)


@pytest.mark.parametrize("box", ["0.1,0.1,0.3,0.367", "0.5,0.5,0.2,0.2", "10,10,13,40",
                                 "-20,0,3,50"])
def test_a_box_under_four_pixels_says_that_boxes_are_in_pixels(api, box):
    model = api.create(kind="photo")
    model.post("/train", STOP, label="x", box=box).fails(400, "invalid_box", "in pixels")
    model.train(STOP, label="stop")
    bad, good = model.recall(STOP, box=[box, "10.1,10.1,14.1,14.1"])
    assert bad["code"] == "invalid_box" and "score" in good


def test_photo_takes_no_blank_as_an_example(api):
    model = api.create(kind="photo")
    framed = encode(np.pad(decode(STOP), 20))
    for request in {"body": BLANK}, {"body": framed, "box": "0,0,20,20"}:
        model.post("/train", label="x", **request).fails(400, "invalid_picture", "blank")
    assert model.train(BLANK, negative=True)["added"] == 1
    assert api.create().train(png(np.zeros((8, 8))), label="white")["added"] == 1


DAMAGED = {"stop/empty.jpg": b"", "stop/cut.png": STOP[:90],
           "danger/phone.heic": b"\0\0\0\30ftypheic"}
MIXED = {"stop/a.png": STOP, **DAMAGED, "danger/a.png": DANGER}


@pytest.mark.parametrize("route, kind", [("train", "hamming"), ("cluster", "art1")])
def test_one_reply_names_every_damaged_file(api, route, kind):
    model = api.create(kind=kind)
    revision = model.show()["revision"]
    reply = model.post(f"/{route}", zipped(MIXED))
    reply.fails(400, "invalid_picture", *DAMAGED, "?skip_damaged=true")
    assert [(item["input"], item["id"], item["code"]) for item in reply.json["damaged"]] == [
        *zip((1, 2, 3), DAMAGED, ("invalid_picture", "invalid_picture", "unsupported_format"))]
    assert model.show()["revision"] == revision
    reply = model.post(f"/{route}", zipped(MIXED), skip_damaged=True).ok()
    assert reply["skipped"] == list(DAMAGED)
    assert len(reply.get("patterns") or reply["results"]) == 2


def test_damaged_files_far_apart_are_all_listed(api):
    files = {f"{'ab'[i % 2]}/{i}.png": b"?" if i % 3 == 0 else (STOP, DANGER)[i % 2]
             for i in range(600)}
    reply = api.create().post("/train", tar(files))
    reply.fails(400, "invalid_picture", "199 more", '"damaged"')
    assert [item["id"] for item in reply.json["damaged"]] == list(files)[::3]


def test_skipping_needs_something_left(api):
    model = api.create()
    model.post("/train", zipped(DAMAGED), skip_damaged=True).fails(400, "invalid_picture", *DAMAGED)
    inputs = [{"image": b64(STOP[:90]), "label": "a"}, {"image": b64(STOP), "label": "b"}]
    assert model.train(inputs, skip_damaged=True)["skipped"] == ["input 0"]


def test_a_small_request_cannot_ask_for_endless_decoding(api):
    """Each file has no rows, so it costs nothing here, but it counts by the size that it states."""
    header = b"IHDR" + struct.pack(">IIBBBBB", 8192, 8192, 1, 0, 0, 0, 0)
    huge = STOP[:12] + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\1IDAT"
    model = api.create()
    model.train(STOP, label="stop")
    model.post("/recall", tar({f"{i}.png": huge for i in range(40)})).fails(
        413, "too_many_inputs", "decoded pixels")
