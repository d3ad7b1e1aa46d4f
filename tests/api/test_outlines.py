"""Drawings: which pictures are one, where their outlines lie, and SVG."""
import base64
import io
import socket

import numpy as np
import pytest
from PIL import Image, ImageDraw

from harness.datasets import assumed
from harness.pictures import b64, encode, tar

RED, BLUE, WHITE = (200, 0, 0), (0, 0, 200), (255, 255, 255)


def ring(ground=(0, 0, 0, 0), colour=RED):
    """An oval of 60 by 40 pixels, white inside, off the middle of its page."""
    page = Image.new("RGBA", (100, 80), ground)
    ImageDraw.Draw(page).ellipse((10, 20, 69, 59), WHITE, colour, 8)
    return page


def svg(content, page="0 0 100 80", start=""):
    return (f'{start}<svg xmlns="http://www.w3.org/2000/svg" viewBox="{page}" '
            f'xmlns:xlink="http://www.w3.org/1999/xlink">{content}</svg>').encode()


OVAL = '<ellipse cx="40" cy="40" rx="26" ry="16" fill="white" stroke="#c80000" stroke-width="8"/>'


def stored(api, body, **query):
    """Whether it was taken as a drawing, and its RGBA pixels."""
    model = api.create(kind="photo")
    model.train(body, label="x", **query)
    [pattern] = model.listed("patterns", include="image")
    model.delete()  # and with it the fit of its detector
    picture = Image.open(io.BytesIO(base64.b64decode(pattern["image"])))
    return pattern["drawing"], np.int32(picture.convert("RGBA"))


def assert_ring(is_drawing, pixels):
    height, width, _ = pixels.shape
    assert is_drawing and width / height == pytest.approx(1.5, abs=0.08)
    assert pixels[1, 1, 3] == 0
    assert np.allclose(pixels[height // 2, width // 2], (*WHITE, 255), atol=12)
    assert np.allclose(pixels[height // 2, width // 15], (*RED, 255), atol=12)


@pytest.mark.parametrize("picture", [
    encode(ring()), encode(ring(), "WebP", lossless=True), encode(ring(), "GIF"),
    encode(ring(), "TIFF"), encode(ring().quantize()),
    svg(OVAL), svg(OVAL, "0 0 2000 2000"),
    svg('<rect width="100" height="80" fill="white"/>' + OVAL),
    svg(OVAL, start=f'\ufeff<?xml version="1.0"?>\r\n<!-- <a>{"licence " * 300} -->\r\n'),
], ids=["PNG", "WebP", "GIF", "TIFF", "palette", "SVG", "large page", "white page", "comment"])
def test_a_drawing_is_cut_to_its_outline(api, picture):
    assert_ring(*stored(api, picture))


@pytest.mark.parametrize("format, ground", [("PNG", "white"), ("JPEG", "white"), ("BMP", "green")])
def test_an_opaque_drawing_ends_where_its_plain_background_does(api, format, ground):
    picture = encode(ring(ground).convert("RGB"), format, quality=95, subsampling=0)
    assert_ring(*stored(api, picture, drawing=True))
    assert_ring(*stored(api, [{"image": b64(picture), "drawing": True}], drawing=False))
    assert not stored(api, picture)[0]


def test_a_plate_that_fills_its_svg_keeps_all_of_it(api):
    is_drawing, pixels = stored(api, svg('<rect width="100" height="80" fill="blue"/>' + OVAL))
    assert is_drawing and (pixels[..., 3] == 255).all()


def test_what_is_no_drawing_becomes_opaque(api):
    holed = ring("grey")
    holed.paste((0, 0, 0, 0), (30, 30, 50, 50))
    for body, query in ((encode(holed), {}), (encode(ring()), {"drawing": False}),
                        (svg(OVAL), {"drawing": False}), (encode(ring()), {"box": "0,0,80,70"})):
        is_drawing, pixels = stored(api, body, **query)
        assert not is_drawing and (pixels[..., 3] == 255).all()


def test_only_a_whole_labelled_picture_on_photo_can_be_called_a_drawing(api):
    picture = encode(ring())
    api.create().post("/train", picture, label="x", drawing=True).fails(400, "invalid_input")
    model = api.create(kind="photo")
    for query in {"negative": True}, {"label": "x", "box": "0,0,80,70"}:
        model.post("/train", picture, drawing=True, **query).fails(400, "invalid_input", "whole")
    model.post("/train", {"inputs": [{"image": b64(picture), "drawing": 1}]}, label="x").fails(
        400, "invalid_input", "true or false")


def test_other_kinds_take_an_svg_as_a_picture(api):
    model = api.create(kind="hamming", input={"width": 2, "height": 1})
    model.train(svg('<rect width="50" height="80"/>'), label="x")
    assert model.get("/patterns/1").ok()["bits"] == "10"


def test_a_damaged_or_empty_drawing_is_named(api):
    files = {"a.svg": svg(OVAL), "b.svg": svg(OVAL)[:-9], "c.svg": svg(""), "d.svg": b"",
             "e.png": encode(np.zeros((9, 9, 4))), "f.png": encode(ring(colour=BLUE))}
    model = api.create(kind="photo")
    reply = model.post("/train", tar(files))
    reply.fails(400, "invalid_picture", "b.svg", "SVG is damaged", "c.svg")
    assert [(each["id"], "empty" in each["error"]) for each in reply.json["damaged"]] == [
        ("b.svg", False), ("c.svg", True), ("d.svg", True), ("e.png", True)]
    assert model.train(tar(files), skip_damaged=True)["added"] == 2


def test_a_catalogue_takes_its_labels_from_folders_and_file_names(api):
    drawings = [encode(ring(colour=(40 * number, 0, 200))) for number in range(4)]
    files = {"signs/main/stop/1.png": drawings[0], "signs/main/stop/2.png": drawings[1],
             "signs/main/yield/1.png": drawings[2], "signs/more/274.1.svg": svg(OVAL),
             "signs/more/101.png": drawings[3]}
    model = api.create(kind="photo")
    reply = model.train(tar(files))
    assert [each["label"] for each in reply["patterns"]] == [
        "stop", "stop", "yield", "274.1", "101"]
    assert [each["count"] for each in reply["assumed"]] == [2]
    crop = encode(ring("grey"))
    model.post("/train", tar({**files, "signs/more/IMG_1.png": crop})).fails(
        400, "missing_label", "IMG_1.png", "label_from")


@pytest.mark.parametrize("paths, outcome", [
    ("stop/1 stop/2 stop/stop stop/stop_03 stop/4 yield/205", {}),
    ("warning/ice warning/101 orders/stop", {"folder_names": 1}),
    ("stop/1 yield/1 more/101 more/102 more/ice more/274.1", '"more"'),
    ("c/warning/ice c/warning/bend c/warning/deer c/warning/wind c/orders/stop", '"warning"')])
def test_a_category_does_not_become_a_label_unsaid(api, paths, outcome):
    archive = tar({f"{path}.png": encode(ring(colour=(40 * number, 0, 200)))
                   for number, path in enumerate(paths.split())})
    model = api.create(kind="photo")
    if isinstance(outcome, str):
        model.post("/train", archive).fails(400, "missing_label", outcome, "?label_from=name")
        assert model.listed("patterns") == []
    else:
        assert assumed(model.train(archive, dry_run=True)) == outcome
    assert assumed(model.train(archive, dry_run=True, label_from="folder")) == {}


def test_a_drawing_with_a_wide_margin_recalls_as_itself(api):
    page = Image.new("RGBA", (300, 300))
    page.paste(ring())
    drawings = {"red": encode(page), "blue": svg(OVAL.replace("c80000", "0000c8"), "0 0 300 300")}
    model = api.create(kind="photo")
    model.train([{"image": b64(picture), "label": label} for label, picture in drawings.items()])
    for copy in model, api.model(model.post("/copy", {"to": model.name + "2"}).ok(201)["name"]):
        results = copy.recall(tar(drawings), include="embedding")
        assert [(each["label"], each["score"]) for each in results] == [("red", 1), ("blue", 1)]
    assert model.post("/discover", encode(ring(colour=(0, 200, 0))), min_score=1).ok()["results"]


def test_an_svg_reaches_no_file_and_no_server(api, tmp_path):
    (tmp_path / "secret.png").write_bytes(encode(np.full((9, 9, 3), BLUE)))
    (tmp_path / "secret.svg").write_bytes(svg('<rect id="a" width="100" height="80"/>'))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for place in tmp_path, f"file://{tmp_path}", f"http://127.0.0.1:{server.getsockname()[1]}":
            assert_ring(*stored(api, svg(
                f'<style>@import url("{place}/a.css");</style>'
                f'<use xlink:href="{place}/secret.svg#a"/>'
                f'<filter id="f"><feImage xlink:href="{place}/secret.png"/></filter>'
                f'<rect width="100" height="80" filter="url(#f)"/>{OVAL}')))
            linked = svg(f'<image width="100" height="80" xlink:href="{place}/secret.png"/>{OVAL}')
            api.create(kind="photo").post("/train", linked, label="x").fails(
                400, "invalid_picture", "embed")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_svg_may_hold_pictures_and_text(api):
    inline = f"data:image/png;base64,{b64(encode(ring()))}"
    assert_ring(*stored(api, svg(f'<image width="100" height="80" xlink:href="{inline}"/>')))
    _, pixels = stored(api, svg('<text x="5" y="40" font-size="30">i</text>'))
    assert pixels.shape[0] > 2.5 * pixels.shape[1]  # and not the box of a missing letter


@pytest.mark.parametrize("content, word", [
    ('<filter id="a"><feTurbulence baseFrequency="0.1" numOctaves="9"/></filter>'
     + '<rect width="100" height="80" filter="url(#a)"/>' * 2000, "3 s"),
    ('<g opacity="0.9"><rect width="100" height="80"/>' * 200 + "</g>" * 200, "MiB"),
], ids=["time", "memory"])
def test_an_svg_past_a_limit_is_refused(api, content, word):
    api.create(kind="photo").post("/train", svg(content), label="x").fails(
        413, "picture_too_large", word)
