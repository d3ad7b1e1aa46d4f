"""Recall, correction, and the drawing of a network."""
import io
import json
import shlex

import pytest
from PIL import Image, ImageDraw
from selenium.webdriver.common.keys import Keys

from browser import shell
from harness import ROOT
from harness.pictures import as_parts, encode, examples, to_bits, zipped


def bits_sent(page):
    page.settle()
    command = page.curl(".split > .stack")
    return to_bits(json.loads(shlex.split(command)[-1])["inputs"][0]["bits"])


def test_noise_flips_exactly_its_share_and_every_step_is_shown(page, signs, tmp_path):
    clean = to_bits(signs.get("/patterns/1").ok()["bits"])
    page.open("models/signs/recall")
    page.sees(".result", "ahead-only")
    assert (bits_sent(page) != clean).sum() == 625

    page.find("input[type=range]").send_keys(Keys.LEFT * 5)
    assert (bits_sent(page) != clean).sum() == 500
    result, = json.loads(shell(page.curl(".split > .stack"), tmp_path))["results"]
    assert len(page.all(".steps .picture")) == result["sweeps"] + 2
    assert page.texts(".candidates bdi") == [each["label"] for each in result["candidates"]]
    assert len(page.all(".chart polyline")) == 3

    page.click("Clear")
    page.settle()
    page.sees(".result", "Unknown")
    page.sees(".result .reason", "Noise could fit a pattern as well")


def test_painting_by_pointer_and_by_keyboard(page, signs):
    page.open("models/signs/recall")
    page.find(".result")
    page.click("Clear")
    page.drag(".pad", (0.2, 0.2), (0.8, 0.2))
    stroke = bits_sent(page).reshape(50, 50)
    assert stroke[9:11, 10:40].all() and not stroke[15:].any()
    page.press(Keys.DOWN, Keys.DOWN, Keys.SPACE)
    assert bits_sent(page).sum() == stroke.sum() + 4 * 4


def test_a_dropped_picture_is_recalled_and_takes_noise(page, signs):
    stored, = signs.listed("patterns", label="stop", include="bits")
    page.open("models/signs/recall")
    page.find(".result")
    page.drop(ROOT / "examples/signs/stop.png")
    page.sees(".result", "stopscore 1.00")
    page.find("input[type=range]").send_keys(Keys.RIGHT, Keys.LEFT)
    assert (bits_sent(page) != to_bits(stored["bits"])).mean() < 0.01


def test_light_ink_stays_light_on_the_pad(page, write_files):
    chalk = Image.new("L", (50, 50))
    ImageDraw.Draw(chalk).rectangle((10, 10, 29, 29), fill=255)
    page.api.create("m", kind="art1").cluster(encode(chalk))
    page.open("models/m/recall")
    page.find(".result")
    page.choose(write_files({"a.png": encode(chalk)}) / "a.png")
    page.sees(".command", "a.png")
    page.find("input[type=range]").send_keys(Keys.RIGHT, Keys.LEFT)
    assert bits_sent(page).sum() == 20 * 20
    assert page.script("return document.querySelector('.pad canvas').getContext('2d')"
                       ".getImageData(20, 20, 1, 1).data[0]") == 255


def test_boxes_on_a_frame_and_one_click_corrects(page, write_files):
    frame = Image.new("RGBA", (400, 200), "white")
    for left, name in [(40, "stop"), (240, "parking")]:
        frame.alpha_composite(Image.open(io.BytesIO(examples()[name])), (left, 50))
    model = page.api.create("camera", kind="photo")
    model.train(parts=as_parts(examples()), label_from="name", drawing=False)
    page.open("models/camera/recall")
    page.choose(write_files({"frame.png": encode(frame)}) / "frame.png")
    page.drag(".frame", (0.35, 0.75), (0.1, 0.25))
    page.sees(".result", "stop")
    page.click("Type a box")
    for side, value in {"Left": 238, "Top": 50, "Right": 340, "Bottom": 150}.items():
        page.type(side, value)
    page.click("Add box")
    page.sees(".result", "parking")
    page.count(".matches img", 6)

    page.tab("Teach")
    page.tab("Recall")
    page.count(".frame rect", 2)
    page.count(".findings > li", 2)

    page.click("Remove")
    page.count(".matches img", 3)
    page.click("It is nothing")
    page.sees(".result .reason", "It is like a negative example.")
    assert len(model.listed("patterns", negative=True)) == 1

    page.drag(".frame", (0.12, 0.3), (0.33, 0.7))
    page.count(".matches img", 6)
    runner_up = page.texts(".findings > :last-child .matches :is(bdi, i)")[1]
    page.click(None, ".findings > :last-child .matches li:nth-child(2) button")
    page.sees(".findings > :last-child .result", runner_up)
    assert [(each["source"], "box" in each) for each in model.listed("patterns", label=runner_up)
            ] == [(f"{runner_up}.png", False), ("frame.png", True)]


def test_a_box_can_start_at_the_corner_of_another(page, camera, write_files):
    page.open("models/camera/recall")
    page.choose(write_files({"a.png": examples()["stop"]}) / "a.png")
    page.drag(".frame", (0.2, 0.1), (0.6, 0.5))
    page.drag(".frame", (0.2, 0.5), (0.6, 0.9))
    page.count(".findings > li", 2)
    page.drag(".frame", (0.4, 0.7), (0.4, 0.7))  # a click
    page.drag(".frame", (0.6, 0.9), (0.8, 0.95))
    page.sees(".findings + .activity", "box=20,10,60,50&box=20,50,80,95")


@pytest.mark.parametrize("name", ["signs", "camera"])
def test_every_picture_of_an_archive_gets_its_result(page, request, write_files, name):
    request.getfixturevalue(name)
    archive = zipped({f"{sign}.png": examples()[sign] for sign in ("danger", "parking", "stop")})
    page.open(f"models/{name}/recall")
    page.settle()
    page.choose(write_files({"a.zip": archive}) / "a.zip")
    page.count(".results canvas", 3)
    assert page.texts(".results bdi") == ["“danger”", "“parking”", "“stop”"]


@pytest.fixture
def crop(page, write_files):
    """The file of a stop sign on white, which the model `crops` knows among others."""
    pictures = {}
    for name, content in examples().items():
        sign = Image.open(io.BytesIO(content)).convert("RGBA")
        pictures[name] = encode(Image.alpha_composite(Image.new("RGBA", sign.size, "white"), sign))
    page.api.create("crops", kind="photo").train(parts=as_parts(pictures), label_from="name")
    return write_files({"stop.png": pictures["stop"]}) / "stop.png"


def test_a_correction_can_be_taken_back(page, crop):
    model = page.api.model("crops")
    model.train(crop.read_bytes(), label="mistake")
    page.open("models/crops/recall")
    page.choose(crop)
    page.sees(".result", "mistake")
    page.type("Or another label", "stop " + Keys.ENTER)
    page.find(".result strong", "stop")
    page.sees(".warning", "1 stored example got another label")
    assert model.recall(crop.read_bytes())[0]["label"] == "stop"


def test_a_double_click_teaches_the_label_that_was_clicked(page, crop):
    page.open("models/crops/recall")
    page.choose(crop)
    page.count(".matches img", 3)
    wanted = page.texts(".matches bdi")[1]
    page.click_twice(page.all(".matches button")[1], lambda: page.find(".result strong", wanted))
    page.settle()
    assert page.api.model("crops").recall(crop.read_bytes())[0]["label"] == wanted


def test_pasted_rows_each_get_a_result_and_an_empty_cell_is_an_error(page):
    model = page.api.create("m", kind="art2", input={"length": 3})
    model.cluster([{"vector": [9, 1, 1]}, {"vector": [1, 1, 9]}])
    page.open("models/m/recall")
    page.find(".result")
    page.paste("Vectors, one a line", "9,1,1\n1,1,9\n1,1,8\n" * 50)
    page.click("Recall", "button")
    page.sees("main", "150 results")
    assert page.texts("option") == ["All (150)", "Cluster #0 (50)", "Cluster #1 (100)"]

    page.paste("Vectors, one a line", "9,1,1\n1,,9\n")
    page.click("Recall", "button")
    page.sees("[role=alert]", "line 2")
    page.logged()


def test_the_network_is_drawn_whole_or_says_that_it_is_a_sample(page, signs):
    small = page.api.create("small", input={"length": 40}, topology={"k": 4, "p": 0.2})
    graph = small.get("/topology").ok()
    page.open("models/small/network")
    page.count(".ring path", graph["edge_count"])
    page.sees(".legend", f"80 ring edges{graph['edge_count'] - 80} shortcuts")
    page.sees(".stats", f"Clustering{graph['clustering']:.3f}Path length{graph['path_length']:.2f}")

    signs.patch(body={"topology": {"k": 50}}).ok()
    page.open("models/signs/network")
    page.sees(".legend", "300 of 62,500 ring edges300 of 62,500 shortcuts")
    page.count(".ring path", 600)
