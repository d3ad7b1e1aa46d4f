"""detect?format= and GET /dataset. Other tools run in the Python that $COCO_PYTHON names."""
import json
import os
import subprocess
import unicodedata

import numpy as np
import pytest
import yaml
from PIL import Image

from harness import ROOT, frames
from harness.datasets import as_bytes, assumed, left_out, pack, placed
from harness.models import settled, unchanged
from harness.pictures import b64, decode, encode, examples, tar, untar
from harness.videos import video

ROAD = {str(path.relative_to(ROOT / "examples/road")): path.read_bytes()
        for path in sorted((ROOT / "examples/road").rglob("*.*"))}
FRAME = (ROOT / "examples/frame.jpg").read_bytes()
PIXELS = np.asarray(Image.open(ROOT / "examples/frame.jpg"))
PICTURES = {"day/a.jpg": FRAME, "night/a.jpg": ROAD["images/2.jpg"],
            "sky.png": encode(np.full((40, 40, 3), 200))}
PYTHON = os.environ.get("COCO_PYTHON")
needs_tools = pytest.mark.skipif(
    not PYTHON, reason="set COCO_PYTHON to a Python with pycocotools and ultralytics")


@pytest.fixture(scope="module")
def road(api):
    model = api.create(kind="photo")
    model.train(tar(ROAD))
    return settled(model)


def objects_of(model):
    """The (label, box) of each frame's objects, by frame."""
    return [sorted((each["label"] or "", each["box"]) for each in frame["objects"])
            for frame in model.listed("frames")]


def found_in(model, archive, **query):
    return [sorted((each["label"], each["box"]) for each in result["detections"] if each["label"])
            for result in model.post("/detect", archive, **query).ok()["results"]]


def annotations_of(model, archive, format, **query):
    reply = model.post("/detect", archive, format=format, **query)
    return untar(reply.ok()) if format == "yolo" else reply.ok() and {"finds.json": reply.body}


def taught_back(api, archive):
    """The reply of a dry run, which fits no detector."""
    reply = api.create(kind="photo").train(archive, dry_run=True)
    assert reply["skipped"] == [] and "assumed" not in reply
    return reply


def assert_safe(paths):
    assert len({unicodedata.normalize("NFC", path).casefold() for path in paths}) == len(paths)
    for name in (name for path in paths for name in path.split("/")):
        assert 0 < len(name.encode()) <= 255 and name[0] != "." and not set(name) & set("\\\n")


@pytest.mark.parametrize("format", ["coco", "yolo"])
@pytest.mark.parametrize("folder", ["", "set/images/"])
def test_finds_are_taught_back_beside_their_pictures(api, road, format, folder):
    pictures = {folder + path: content for path, content in PICTURES.items()}
    with unchanged(road):
        annotations = annotations_of(road, tar(pictures), format)
    expected = found_in(road, tar(pictures))
    assert list(map(len, expected)) == [4, 4, 0]
    archive = pack(pictures, annotations)
    assert taught_back(api, archive)["frame_count"] == len(pictures)
    assert sorted(placed(api, archive)) == [
        (path, *each) for path, found in zip(pictures, expected) for each in found]


def test_a_video_s_frames_are_named_by_their_numbers(road):
    parts = [("file", "day.1/drive.mp4", video(np.stack([PIXELS] * 4)))]
    images = road.post("/detect", parts=parts, format="coco", fps=5).ok()["images"]
    assert [each["file_name"] for each in images] == [f"day.1/drive_00000{i}.jpg" for i in (0, 2)]


def test_a_frame_with_too_many_finds_is_reported(road):
    crowd = encode(np.tile(PIXELS[145:195, 421:471], (11, 11, 1)))
    coco = road.post("/detect", crowd, format="coco", min_score=0).ok()
    assert (len(coco["annotations"]), left_out(coco["info"])) == (100, {"truncated": 1})


def test_coco_has_the_score_of_each_named_find(road):
    coco = road.post("/detect", FRAME, format="coco").ok()
    [result] = road.post("/detect", FRAME).ok()["results"]
    assert [each["score"] for each in coco["annotations"]] == [
        each["score"] for each in result["detections"]]
    assert coco["licenses"] == coco["annotations"][0]["segmentation"] == []  # for CVAT
    assert road.post("/detect", FRAME, format="coco", min_score=1).ok()["annotations"] == []


def test_a_bad_frame_fails_the_request_or_is_reported(road):
    archive = tar({"a.jpg": FRAME, "cut.jpg": FRAME[:4000]})
    road.post("/detect", archive, format="coco").fails(400, "invalid_picture", "cut.jpg")
    coco = road.post("/detect", archive, format="coco", skip_damaged=True).ok()
    assert (len(coco["images"]), coco["info"]["skipped"]) == (1, ["cut.jpg"])
    assert b"cut.jpg" in annotations_of(road, archive, "yolo", skip_damaged=True)["data.yaml"]


def test_any_source_gets_a_safe_name_of_its_own(road):
    ids = ["../../etc/a.jpg", "/etc/a.png", "ETC/A.jpg", "C:\\x\\..", "é" * 200, "é" * 201, 7, None]
    inputs = [{"image": b64(PICTURES["sky.png"]), **({"id": id} if id else {})} for id in ids]
    texts = annotations_of(road, {"inputs": inputs}, "yolo")
    coco = road.post("/detect", {"inputs": inputs}, format="coco").ok()
    assert len(texts) - 1 == len(coco["images"]) == len(ids)
    assert_safe(list(texts))
    assert_safe([image["file_name"] for image in coco["images"]])


def test_a_format_must_be_one_that_the_route_has(api, road):
    road.post("/detect", FRAME, format="folders").fails(400, "invalid_parameter", "coco or yolo")
    road.get("/dataset").fails(400, "invalid_parameter", "folders")
    api.create().get("/dataset", format="folders").fails(409, "wrong_kind")
    for format in "yolo", "coco", "folders":
        assert len(untar(api.create(kind="photo").get("/dataset", format=format).ok())) <= 1


def test_a_dataset_has_the_frames_as_they_stand_after_corrections(api):
    model = api.create(kind="photo")
    model.train([frames.annotated(1, {0: "a", 1: "b"}), frames.annotated(2, {2: "a"}),
                 frames.annotated(3, {}), frames.annotated(4, {0: "gone"})])
    model.patch("/patterns", {"label": "c"}, label="b").ok()
    model.delete(f"/frames/{model.listed('frames')[3]['id']}").ok(204)
    for format in "coco", "yolo":
        archive = model.get("/dataset", format=format).ok()
        assert taught_back(api, archive)["frame_count"] == 3
        assert placed(api, archive) == [("images/1.jpg", "a", frames.PLACES[0]),
                                        ("images/1.jpg", "c", frames.PLACES[1]),
                                        ("images/2.jpg", "a", frames.PLACES[2])]


def test_a_region_to_ignore_is_a_crowd_or_is_painted_over(api):
    model, frame = api.create(kind="photo"), frames.annotated(1, {0: "a"})
    frame["objects"].append({"box": [0, 0, 84, 48], "label": None})
    model.train([frame])
    copy = api.create(kind="photo")
    assert left_out(copy.train(model.get("/dataset", format="coco").ok())) == {"crowd": 1}
    assert objects_of(copy) == objects_of(model)
    files = untar(model.get("/dataset", format="yolo").ok())
    before, after = (np.int32(decode(each)) for each in (frames.picture(1), files["images/1.jpg"]))
    assert len(files["labels/1.txt"].splitlines()) == 1
    assert abs(after[:, 48:80] - 128).max() < 8
    for kept in np.s_[8:40, 8:40], np.s_[:, 88:]:
        assert abs(after - before)[kept].mean() < 8


def test_plain_labels_are_plain_folders(api, road):
    files = untar(road.get("/dataset", format="folders").ok())
    assert sorted(path.split("/")[0] for path in files) == sorted(
        pattern["label"] for pattern in road.listed("patterns"))


AWKWARD = ["no", "30", "1.0", "null", "a: b", "#x", '"q" \\n', "a/b", "a\\b", "a_b", "..", ".git",
           "A", "a", "train", "test", "images", "CON", "=1+1", "'=", "é", "e\u0301", "😀\u2028x",
           "x" * 256, "x" * 255 + "y", "labels.csv", "_negative", "Thumbs.db"]


@pytest.mark.parametrize("labels", [AWKWARD, ["train", "test"], ["alone"]], ids=len)
def test_any_label_and_source_comes_back(api, labels):
    model = api.create(kind="photo")
    model.train([{**frames.annotated(seed, {seed % 3: label}), "id": label}
                 for seed, label in enumerate(labels)])
    for format in "yolo", "coco", "folders":
        archive = model.get("/dataset", format=format).ok()
        files = untar(archive)
        assert_safe(list(files))
        reply = api.create(kind="photo").train(archive, dry_run=True)
        assert [pattern["label"] for pattern in reply["patterns"]] == labels
        if format == "yolo":
            assert set(yaml.safe_load(files["data.yaml"])["names"].values()) == set(labels)
        assert b',"=' not in files.get("labels.csv", b"")
    model.delete().ok(204)


def test_drawings_come_back_as_drawings_and_background_frames_not_at_all(api):
    model = api.create(kind="photo")
    drawings = {f"signs/{name}.png": examples()[name] for name in ("danger", "stop", "parking")}
    assert assumed(model.train(tar(drawings))) == {"file_names": 3}
    model.train(frames.picture(0), background=True)
    assert list(untar(model.get("/dataset", format="yolo").ok())) == ["data.yaml"]
    model.patch("/patterns", {"label": "stop"}, label="danger").ok()
    archive = model.get("/dataset", format="folders").ok()
    assert "labels.csv" in untar(archive)  # or stop/ might be a category
    copy = taught_back(api, archive)
    assert [(each["label"], each["drawing"]) for each in copy["patterns"]] == [
        ("stop", True), ("stop", True), ("parking", True)]


def test_a_negative_does_not_come_back_as_a_label(api):
    model = api.create(kind="photo")
    model.train([{"image": b64(frames.picture(seed)), **given} for seed, given in enumerate(
        [{"label": "a"}, {"label": "b"}, {"negative": True}])])
    reply = api.create(kind="photo").train(model.get("/dataset", format="folders").ok())
    assert ([each["label"] for each in reply["labels"]], left_out(reply)) == (
        ["a", "b"], {"no_label": 1})


def run_tool(folder, files, task):
    for path, content in as_bytes(files).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    subprocess.run([PYTHON, ROOT / "tests/api/harness/coco_tools.py", task], cwd=folder, check=True)
    return json.loads((folder / "result").read_text())


@needs_tools
@pytest.mark.parametrize("format", ["coco", "yolo"])
def test_each_format_s_own_reader_takes_it(road, tmp_path, format):
    def assert_read(name, files, expected):
        read = run_tool(tmp_path / name, files, format)
        assert sorted(read) == sorted([list(map(list, frame)) for frame in expected])

    assert_read("taught", untar(road.get("/dataset", format=format).ok()), objects_of(road))
    pictures = {f"images/{path}": content for path, content in PICTURES.items()}
    assert_read("found", {**pictures, **annotations_of(road, tar(pictures), format)},
                found_in(road, tar(pictures)))


@needs_tools
@pytest.mark.parametrize("seed", range(3))
def test_evaluate_agrees_with_pycocotools(road, tmp_path, seed):
    rng = np.random.default_rng(seed)
    files = untar(road.get("/dataset", format="coco").ok())
    truth = json.loads(files.pop("annotations.json"))
    categories = [each["id"] for each in truth["categories"][:4]]
    for each in list(truth["annotations"]):
        x, y, width, height = each["bbox"]
        each["bbox"] = [x + int(rng.integers(8)), y, width, height]
        each["category_id"] = int(rng.choice([each["category_id"]] * 8 + categories))
        if rng.random() < 0.3:
            each.update(iscrowd=1, bbox=[max(0, x - 20), 0, width + 30, 300])
        if rng.random() < 0.1:
            truth["annotations"].append({**each, "id": 1000 + each["id"]})
    finds = annotations_of(road, tar(files), "coco", min_score=0)
    expected = run_tool(tmp_path, {"truth.json": json.dumps(truth), **finds}, "score")
    scores = road.evaluate(pack(files, {"truth.json": json.dumps(truth)}), min_score=0)["detection"]
    assert 0.2 < expected["map50"] < 0.9 and expected.pop("excused") > 0
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
