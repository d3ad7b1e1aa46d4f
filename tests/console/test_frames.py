"""Whole frames: teaching a dataset, and correcting and teaching what is detected."""
import base64
import io
import json
import tarfile

import numpy as np
from selenium.webdriver.common.keys import Keys

from browser import shell
from harness import ROOT
from harness.pictures import zipped
from scenes import HEIGHT, SIDE, WIDTH, scene, yolo_dataset


def at(x, y):
    return x / WIDTH, y / HEIGHT


def test_from_a_dataset_to_a_corrected_frame(page, write_files):
    folder = write_files({**yolo_dataset(),
                          "new/a.png": scene(20, ("stop", 40, 40), ("parking", 200, 100)),
                          "new/b.png": scene(21, ("danger", 100, 60))})
    model = page.api.create("m", kind="photo")
    page.open("models/m/teach")
    page.drop(folder / "road")
    page.sees(".outcome", "Teach would add 12 examples and 12 frames.3 labels")
    page.sees(".outcome", "In another part of the dataset")
    page.click("Teach", "button")
    page.count("[aria-label=frames] rect", 6)
    page.until(lambda: not model.show()["refit_pending"])

    page.tab("Evaluate")
    page.drop(folder / "road")
    page.click("Evaluate", "button")
    page.sees(".stats", "Precision100%Recall100%")

    page.tab("Detect")
    page.drop(folder / "new")
    page.sees(".tile", "new/b.pngdanger")
    page.count(".editable rect", 2)
    assert sorted([page.value("Box 1"), page.value("Box 2")]) == ["parking", "stop"]
    page.click(None, "li:last-child > .tile")
    page.count(".editable rect", 1)
    page.type("Box 1", "beware ")
    page.click(None, ".tile")
    page.count(".editable rect", 2)
    page.sees(".tile", "new/b.pngChanged, and not taught yet")
    page.click("Next frame")
    page.count(".editable rect", 1)
    page.click("Teach this frame")
    page.sees(".success", "Taught the frame, with 1 object")
    taught, = model.listed("patterns", label="beware")
    assert taught["source"] == "new/b.png"
    assert np.allclose(taught["box"], [100, 60, 100 + SIDE, 60 + SIDE], atol=10)


def test_what_a_detector_cannot_name_is_discovered_and_what_it_misses_is_shown(
        page, road_without_stop, write_files):
    folder = write_files({**yolo_dataset(), "new/a.png": scene(20, ("stop", 40, 40))})
    page.open("models/m/evaluate")
    page.drop(folder / "road")
    page.click("Evaluate", "button")
    page.click("66.7%", "h3 + .stats .link")
    page.sees("h2", "Missed objects 1")
    page.count(".mistakes canvas", 1)

    page.tab("Discover")
    page.select("The pictures are", "Whole")
    page.drop(write_files({"bare.png": scene(22)}) / "bare.png")
    page.click("Discover", "button")
    page.sees(".warning", "Nothing was found in 1 frame")
    page.drop(folder / "new")
    page.click("Discover", "button")
    page.count(".gallery canvas", 1)
    page.press("halt", Keys.ENTER)
    page.sees(".success", "Taught 1 picture as halt")
    taught, = road_without_stop.listed("patterns", label="halt")
    assert taught["source"].startswith("new/a.png@")


def test_two_archives_that_hold_the_same_path_are_refused(page, camera, write_files):
    folder = write_files({f"day{day}.zip": zipped({"DCIM/1.png": scene(day)}) for day in (1, 2)})
    for view in "detect", "teach":
        page.open(f"models/camera/{view}")
        page.drop(folder / "day1.zip", folder / "day2.zip")
        page.sees(".problem", "hold DCIM/1.png")


def test_the_first_frame_is_drawn_by_hand_and_can_be_forgotten(page, camera, write_files):
    folder = write_files({"it's.png": scene(1, ("stop", 40, 40), ("danger", 200, 100))})
    page.open("models/camera/detect")
    page.choose(folder / "it's.png")
    page.sees(".hint", "detects once it has been taught drawings or a frame")
    page.was_refused(409)
    page.drag(".editable", at(30, 30), at(70, 78))
    page.drag(".editable", at(50, 50), at(60, 60))  # the whole box
    page.drag(".editable", at(80, 60), at(88, 60))  # its right side
    page.type("Box 1", "halt")
    page.drag(".editable", at(200, 100), at(248, 148))
    page.type("Box 2", "danger")
    page.drag(".editable", at(120, 120), at(160, 160))
    page.type("Box 3", "x" + Keys.BACKSPACE)
    page.drag(".editable", at(260, 20), at(300, 60))
    page.click("Remove", ".objects > :nth-child(4) button")
    page.click("Teach this frame")
    page.sees(".success", "Taught the frame, with 2 objects")
    frame, = camera.listed("frames")
    objects = {each["label"]: each["box"] for each in frame["objects"]}
    assert set(objects) == {"halt", "danger", None}
    assert np.allclose(objects["halt"], [40, 40, 88, 88], atol=1)
    assert json.loads(shell(page.curl(), folder))["frame_count"] == 1

    page.sees(".facts", "1 frame")
    page.click("Forget this frame…")
    page.click("Forget")
    page.until(lambda: "frame" not in page.texts(".facts")[0])
    page.tab("Teach")
    page.sees(".hint", "None yet. Teach an annotated dataset")
    assert camera.listed("frames") == []


MISSED = [270, 10, 310, 50]  # a box around no sign, so no detector finds it


def saved_labels(model):
    return sorted(each["label"] for each in model.listed("frames")[-1]["objects"])


def open_with_a_drawn_box(page, path):
    page.open("models/m/detect")
    page.choose(path)
    page.count(".editable rect", 1)
    page.drag(".editable", at(*MISSED[:2]), at(*MISSED[2:]))
    page.type("Box 2", "missed")


def test_a_drawn_box_outlasts_detecting_again(page, road, write_files):
    open_with_a_drawn_box(page, write_files({"a.png": scene(20, ("stop", 40, 40))}) / "a.png")
    page.click("Start again")
    page.sees("dialog", "Discard your changes?")
    page.click("Cancel", "footer button")
    page.click("Teach this frame")
    page.sees(".success", "with 2 objects")
    page.click("Detect again")
    page.click("Teach this frame")
    page.sees(".success", "Taught the frame")
    assert saved_labels(road) == ["missed", "stop"]


def test_stored_boxes_that_were_not_on_show_are_not_erased(page, road, write_files):
    picture = scene(20, ("stop", 40, 40))
    open_with_a_drawn_box(page, write_files({"a.png": picture}) / "a.png")
    road.train([{"image": base64.b64encode(picture).decode(),
                 "objects": [{"box": [150, 120, 190, 160], "label": "theirs"}]}])
    page.click("Teach this frame")
    page.sees(".warning", "stored with 1 object that you had not seen")
    assert page.value("Box 3") == "theirs"
    page.click("Teach this frame")
    page.sees(".success", "Taught the frame")
    assert saved_labels(road) == ["missed", "stop", "theirs"]


def test_a_change_during_teaching_stays_unsaved(page, road, proxy, write_files):
    open_with_a_drawn_box(page, write_files({"a.png": scene(20, ("stop", 40, 40))}) / "a.png")
    with proxy.holding("POST .*/train$") as is_holding:
        page.click("Teach this frame")
        page.until(is_holding.is_set)
        page.type("Box 2", "later")
    page.sees(".warning", "not taught yet")
    assert saved_labels(road) == ["missed", "stop"] and page.warns_on_leaving()
    page.click("Teach this frame")
    page.until(lambda: not page.warns_on_leaving())
    assert saved_labels(road) == ["later", "stop"]


def test_forgetting_a_frame_leaves_the_others_unsaved(page, road, write_files):
    folder = write_files({"a.png": scene(20, ("stop", 40, 40)), "b.png": scene(21)})
    open_with_a_drawn_box(page, folder)
    page.click("Next frame")
    page.click("Teach that it shows nothing")
    page.sees(".facts", "13 frames")
    page.click("Forget this frame…")
    page.click("Forget")
    page.sees(".facts", "12 frames")
    assert page.value("Box 2") == "missed" and page.warns_on_leaving()
    assert page.all("button", "Download the detections…")


def test_a_typed_label_that_is_renamed_after_teaching_does_not_come_back(page, road, write_files):
    open_with_a_drawn_box(page, write_files({"a.png": scene(20, ("stop", 40, 40))}) / "a.png")
    page.click("Teach this frame")
    page.sees(".success", "Taught the frame")
    page.settle()
    page.drag(".editable", at(290, 30), at(280, 40))
    road.patch("/patterns", {"label": "renamed"}, label="missed").ok()
    page.click("Teach this frame")
    page.sees("dialog", "Bring a label back?")
    page.click("Cancel", "footer button")
    assert saved_labels(road) == ["renamed", "stop"]


def test_a_stored_frame_is_edited_and_what_was_taught_is_downloaded(page, road):
    before = road.listed("frames")
    page.open("models/m/teach")
    page.click(None, "[aria-label=frames] .tile")
    assert page.value("Box 1") == before[0]["objects"][0]["label"]
    page.type("Box 1", "mended")
    page.click("Teach this frame")
    page.sees(".success", "with 1 object")
    after = {frame["id"]: frame["objects"] for frame in road.listed("frames")}
    assert len(after) == len(before)
    assert [(each["label"], each["box"]) for each in after[before[0]["id"]]] == [
        ("mended", before[0]["objects"][0]["box"])]

    page.tab("Teach")
    page.click("Download…")
    page.click("Download", "footer button")
    with tarfile.open(fileobj=io.BytesIO(page.downloaded("m-yolo.tar"))) as dataset:
        names, = [name for name in dataset.getnames() if name.endswith("data.yaml")]
        assert b"mended" in dataset.extractfile(names).read()


def test_detections_are_downloaded_as_coco_and_yolo(page, road, write_files):
    page.open("models/m/detect")
    page.choose(write_files({"a.png": scene(20, ("stop", 40, 40))}) / "a.png")
    page.click("Download the detections…")
    page.click("Download", "footer button")
    coco = json.loads(page.downloaded("m-detections.json"))
    names = {category["id"]: category["name"] for category in coco["categories"]}
    assert [names[each["category_id"]] for each in coco["annotations"]] == ["stop"]

    page.click("Download the detections…")
    page.select("Format", "YOLO")
    page.click("Download", "footer button")
    with tarfile.open(fileobj=io.BytesIO(page.downloaded("m-detections.tar"))) as texts:
        assert any(name.endswith("a.txt") for name in texts.getnames())


def test_first_visit_is_one_click_from_a_detection(page):
    page.open()
    page.click("Find signs on a road")
    page.count(".editable rect", 4)
    model = page.api.model("road")
    found, = model.post("/detect", (ROOT / "examples/frame.jpg").read_bytes()).ok()["results"]
    assert page.value("Box 1") == found["detections"][0]["label"]
    assert len(model.listed("frames")) == len(list(ROOT.glob("examples/road/*/*.jpg")))
