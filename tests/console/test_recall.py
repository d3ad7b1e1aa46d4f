"""Recall, correction, and evaluation."""
import io
import json
import shlex

import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys

from browser import shell
from harness import ROOT
from harness.pictures import as_parts, encode, examples, to_bits


def bits_sent(page):
    page.settle()
    command = page.curl(".split > .stack")
    return to_bits(json.loads(shlex.split(command)[-1])["inputs"][0]["bits"])


def test_noise_flips_exactly_its_share_and_every_step_is_shown(page, signs, tmp_path):
    clean = to_bits(signs.get("/patterns/1").ok()["bits"])
    page.open("models/signs/recall")
    page.sees(".verdict", "ahead-only")
    assert (bits_sent(page) != clean).sum() == 625

    page.find("input[type=range]").send_keys(Keys.LEFT * 5)
    assert (bits_sent(page) != clean).sum() == 500
    result, = json.loads(shell(page.curl(".split > .stack"), tmp_path))["results"]
    assert len(page.all(".steps .picture")) == result["sweeps"] + 2
    assert page.texts(".candidates bdi") == [each["label"] for each in result["candidates"]]
    assert len(page.all(".chart polyline")) == 3

    page.click("Clear")
    page.settle()
    page.sees(".verdict", "Unknown")


def test_painting_by_pointer_and_by_keyboard(page, signs):
    page.open("models/signs/recall")
    page.find(".verdict")
    page.click("Clear")
    page.drag(".pad", (0.2, 0.2), (0.8, 0.2))
    stroke = bits_sent(page).reshape(50, 50)
    assert stroke[9:11, 10:40].all() and not stroke[15:].any()
    page.press(Keys.DOWN, Keys.DOWN, Keys.SPACE)
    assert bits_sent(page).sum() == stroke.sum() + 4 * 4


def test_a_dropped_picture_is_recalled_and_takes_noise(page, signs):
    stored, = signs.listed("patterns", label="stop", include="bits")
    page.open("models/signs/recall")
    page.find(".verdict")
    page.drop(ROOT / "examples/signs/stop.png")
    page.sees(".verdict", "stopscore 1.00")
    page.find("input[type=range]").send_keys(Keys.RIGHT, Keys.LEFT)
    assert (bits_sent(page) != to_bits(stored["bits"])).mean() < 0.01


def test_boxes_on_a_frame_and_one_click_corrects(page, write_files):
    frame = Image.new("RGBA", (400, 200), "white")
    for left, name in [(40, "stop"), (240, "parking")]:
        frame.alpha_composite(Image.open(io.BytesIO(examples()[name])), (left, 50))
    model = page.api.create("camera", kind="photo")
    model.train(parts=as_parts(examples()), label_from="name")
    page.open("models/camera/recall")
    page.choose(write_files({"frame.png": encode(frame)}) / "frame.png")
    page.drag(".frame", (0.35, 0.75), (0.1, 0.25))
    page.sees(".verdict", "stop")
    page.click("Type a box")
    for side, value in {"Left": 240, "Top": 50, "Right": 340, "Bottom": 150}.items():
        page.type(side, value)
    page.click("Add box")
    page.sees(".verdict", "parking")
    page.count(".matches img", 6)

    page.click("Remove")
    page.count(".matches img", 3)
    page.click("It is nothing")
    page.sees(".facts", "13 examples")
    assert len(model.listed("patterns", negative=True)) == 1

    page.drag(".frame", (0.12, 0.3), (0.33, 0.7))
    page.count(".matches img", 6)
    runner_up = page.texts(".findings > :last-child .matches :is(bdi, i)")[1]
    page.all(".findings > :last-child .matches button")[1].click()
    page.sees(".findings > :last-child .verdict", runner_up)
    assert len(model.listed("patterns", label=runner_up)) == 2


def test_a_correction_can_be_taken_back(page, write_files):
    model = page.api.create("camera", kind="photo")
    model.train(parts=as_parts(examples()), label_from="name")
    model.train(examples()["stop"], label="mistake")
    page.open("models/camera/recall")
    page.choose(write_files({"stop.png": examples()["stop"]}) / "stop.png")
    page.sees(".verdict", "mistake")
    page.type("Or another label", "stop")
    page.all(".findings form button")[0].click()
    page.sees(".verdict", "stop")
    assert [each["label"] for each in model.listed("patterns")] == list(examples())


def test_evaluate_draws_the_daemons_figures(page, signs, write_files):
    page.open("models/signs/evaluate")
    page.find(".stats")
    page.click("Numbers")
    page.count(".chart tbody tr", 11)
    noise, accuracy, *_ = page.texts(".chart tbody tr:nth-child(10) td")
    expected = signs.evaluate(noise=0.45, trials=20, seed=1)["accuracy"]
    assert (noise, float(accuracy[:-1])) == ("45%", pytest.approx(100 * expected, abs=0.06))

    folder = write_files({"stop.png": examples()["stop"], "danger.png": examples()["parking"]})
    page.choose(folder / "stop.png", folder / "danger.png")
    page.click("Evaluate", "button")
    page.sees(".stats", "Accuracy50%")
    page.sees("tr", "dangerparking1")


def test_clusters_have_an_accuracy_only_once_they_are_named(page):
    model = page.api.create("groups", kind="art1")
    model.cluster(parts=as_parts(examples()))
    scores = model.evaluate(parts=as_parts(examples()))
    page.open("models/groups/evaluate")
    page.click("Use the example signs")
    page.click("Evaluate", "button")
    page.sees(".stats", f"{scores['clusters_used']} of {scores['cluster_count']}")
    page.sees(".hint", "Accuracy needs named clusters")
    assert page.texts(".stats dt, main h3") == ["Clusters used", "Purity", "In no cluster"]

    model.patch("/clusters/0", {"label": "ahead-only"}).ok()
    page.click("Evaluate", "button")
    page.sees("h3", "Weakest labels")
    assert page.texts(".stats dt") == ["Clusters used", "Purity", "Accuracy", "Unknown"]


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
