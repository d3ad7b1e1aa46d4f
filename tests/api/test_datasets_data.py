"""Public datasets, as they are kept."""
import collections
import subprocess

import pytest
import yaml

from harness.datasets import assumed, left_out

pytestmark = pytest.mark.data


@pytest.fixture
def model(api):
    return api.create(kind="hamming", input={"width": 64, "height": 64})


def counts(training):
    return collections.Counter(pattern["label"] for pattern in training["patterns"])


def test_gtsdb_teaches_the_signs_of_its_training_split(model, data):
    names = yaml.safe_load((data / "gtsdb/data.yaml").read_text())["names"]

    def labelled(split):
        return collections.Counter(
            names[int(line.split()[0])] for path in (data / "gtsdb/labels" / split).iterdir()
            for line in set(path.read_text().splitlines()))  # one row is there twice

    archive = subprocess.check_output(["tar", "c", "-C", data, "gtsdb"])
    training = model.train(archive)
    assert counts(training) == labelled("train") and len(training["patterns"]) == 650
    assert (training["split"], left_out(training)) == ("train", {"other_split": 120})
    figures = model.evaluate(archive)
    assert (figures["split"], figures["count"]) == ("val", sum(labelled("val").values()))


@pytest.mark.parametrize("name, each, omitted", [
    ("class-images", 2, {}), ("splits-and-csv", 1, {"other_split": 6}),
    ("flat-test", 1, {"other_split": 3}), ("splits", 1, {"other_split": 6})])
def test_archives_from_the_field(model, data, name, each, omitted):
    training = model.train((data / f"field/{name}.zip").read_bytes())
    assert counts(training) == {"circle": each, "square": each, "triangle": each}
    assert left_out(training) == omitted


def test_nested_folders_from_the_field(model, data):
    archive = (data / "field/nested.zip").read_bytes()
    model.post("/train", archive).fails(400, "missing_label", "?label_level=")
    assert set(counts(model.train(archive, label_level=2))) == {"circle", "square", "triangle"}


SIGNS = [("priority-road", [37, 100, 88, 153]), ("roundabout", [169, 156, 198, 185]),
         ("speed-30", [431, 161, 462, 195]), ("stop", [541, 140, 590, 190])]


def from_the_field(data, name):
    return (data / f"field/annotations/{name}.zip").read_bytes()


@pytest.mark.parametrize("name, query", [
    *((name, {}) for name in (
        "exif6-coco-upright-boxes-stored-size", "coco-bbox-mode", "coco-seg-zero-bbox",
        "coco-negative-size", "voc-reversed-corners", "yolo-beside-empty-voc", "voc-size-swapped")),
    *((name, {"assume": "extra_numbers"}) for name in (
        "yolo-conf-track", "yolo-pose2-no-yaml", "yolo-pose3-no-yaml")),
    ("voc-stale-size-larger", {"assume": "unscaled_boxes"}),
    ("exif6-yolo-stored", {"assume": "stored_boxes"}),
    ("exif3-voc-stored", {"assume": "stored_boxes"})])
def test_annotations_from_the_field_give_the_four_signs(api, data, name, query):
    model = api.create(kind="photo")
    unasked = model.post("/train", from_the_field(data, name), dry_run=True)
    assert not query or unasked.status == 400 or assumed(unasked.json)
    model.train(from_the_field(data, name), **query)
    assert [(each["label"], each["box"]) for each in model.listed("patterns")] == SIGNS


@pytest.mark.parametrize("name, cause", [
    ("yolo-same-picture-empty-twin", "b.jpg"), ("yolo-same-picture-two-halves", "b.jpg"),
    ("yolo-conf-track-late", "track id"), ("yolo-names-double-spaced", "blank"),
    ("yolo-names-blank-inside", "blank"), ("coco-fractions", "pixels"),
    ("own-dlib", "training.xml"), ("own-gt-txt", "gt.txt"), ("own-jsonl", "metadata.jsonl")])
def test_annotations_from_the_field_that_are_refused(api, data, name, cause):
    api.create(kind="photo").post("/train", from_the_field(data, name)).fails(
        400, "invalid_annotation", cause)


@pytest.mark.parametrize("name", ["coco-cvat-rotation", "voc-cvat-rotation"])
def test_rotated_boxes_from_the_field(api, data, name):
    model = api.create(kind="photo")
    model.train(from_the_field(data, name))
    assert model.listed("patterns", label="one-way")[0]["box"] == [438, 160, 472, 178]


def test_crops_with_boxes_from_the_field(api, data):
    reply = api.create(kind="photo").train(from_the_field(data, "yolo-whole-picture-boxes"))
    assert (reply["frame_count"], assumed(reply)) == (0, {"crops": 36})
