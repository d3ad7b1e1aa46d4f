"""Splits, labels from folders, and white space in labels."""
import pytest

from harness.datasets import LAYOUTS, as_bytes, left_out, new_model, sign
from harness.models import seal
from harness.pictures import b64, png, random_bits, tar


@pytest.fixture
def model(api):
    return new_model(api)


def files(paths):
    paths = paths.split()
    return dict(zip(paths, map(png, random_bits(3, len(paths), 64))))


def labels_of(reply):
    return " ".join(pattern["label"] for pattern in reply["patterns"])


@pytest.mark.parametrize("paths, query, labels, split, counts", [
    ("train/a/1 train/b/1 valid/a/1 test/c/1", {}, "a b", "train", {"other_split": 2}),
    ("s/TRAINING/a/1 s/TRAINING/b/1 s/Val2017/a/1", {}, "a b", "train", {"other_split": 1}),
    ("train/a/1 train/b/1 val/a/1", {"split": "val"}, "a", "val", {"other_split": 2}),
    ("train/a/1 train/b/1 val/a/1 test/1", {"split": "all"}, "a b a", None, {"no_label": 1}),
    ("a/train/1 a/test/1 b/train/1 b/test/1", {}, "a b", "train", {"other_split": 2}),
    ("train/train/a/1 train/train/b/1 test/test/1", {}, "a b", "train", {"other_split": 1}),
    ("test/train/a/1 test/train/b/1 test/val/a/1", {}, "a b", "train", {"other_split": 1}),
    ("Train/a/1 Train/b/1 Test/1 Meta/1", {}, "a b", "train", {"other_split": 1, "no_split": 1}),
    ("Train/a/1 Train/b/1 Meta/1", {"split": "train"}, "a b", "train", {"no_split": 1}),
    ("seg_train/seg_train/a/1 seg_train/seg_train/b/1 seg_test/seg_test/a/1 seg_pred/1", {}, "a b",
     "train", {"other_split": 1, "no_split": 1}),
    ("TrainingSet/a/1 TrainingSet/b/1 TestSet/a/1", {}, "a b", "train", {"other_split": 1}),
    ("train/a/1 train/b/1 dev/b/1", {"split": "val"}, "b", "val", {"other_split": 2}),
    ("DATA/a/1 DATA/b/1 TEST/1", {}, "a b", "train", {"other_split": 1}),
    ("data/x/train/a/1 data/x/train/b/1 data/x/val/a/1 test/1", {}, "a b", "train",
     {"other_split": 1, "no_split": 1}),
    ("test/a/1 test/b/1", {}, "a b", "test", {}),
    ("train/1 test/1", {"label": "q"}, "q", "train", {"other_split": 1}),
    ("1 test/1", {"label": "q"}, "q q", None, {}),
    # A label may be named as a split is.
    ("bus/1 train/1", {}, "bus train", None, {}),
    ("valid/1 invalid/1 test_tube/1", {}, "valid invalid test_tube", None, {}),
    ("bullet_train/1 test_tube/1 strain/1", {}, "bullet_train test_tube strain", None, {}),
    ("bus/images/1 train/images/1", {}, "bus train", None, {}),
    ("train/bus/1 train/train/1 test/train/1", {}, "bus train", "train", {"other_split": 1}),
    ("train/bus/1 train/train/1 test/train/1", {"split": "test"}, "train", "test",
     {"other_split": 2}),
    ("bus/1 train/1 test/1", {"label_level": 1}, "bus train test", None, {}),
    ("train/1", {"label_from": "folder"}, "train", "train", {}),
    # Folders.
    ("set/a/images/1 set/b/Images/1", {}, "a b", None, {}),
    ("photos/1 drawings/1", {}, "photos drawings", None, {}),
    ("a/day/1 a/night/1 b/day/1", {"label_level": 1}, "day night day", None, {}),
    ("a/day/1 a/night/1 b/day/1", {"label_level": 2}, "a a b", None, {}),
    ("set/preview set/a/1 set/b/1", {}, "a b", None, {"no_label": 1}),
    ("train/a/1 test/1", {"label_level": 1, "split": "all"}, "a", None, {"no_label": 1}),
    ("preview a/1 b/1", {"label_level": 1}, "a b", None, {"no_label": 1}),
])
def test_what_folders_mean(api, paths, query, labels, split, counts):
    given = files(paths)
    parts = [("file", f"chosen/{path}", content) for path, content in given.items()]
    for form in [{"body": tar(given)}] + [{"parts": parts}] * ("label_level" not in query):
        reply = new_model(api).train(**form, **query)
        assert (labels_of(reply), reply.get("split"), left_out(reply)) == (labels, split, counts)


def test_a_picture_beside_the_labels_is_listed(model):
    assert model.train(tar(files("s/preview.png s/a/1 s/b/1")))["skipped"] == ["s/preview.png"]


@pytest.mark.parametrize("paths, query, code, advice", [
    ("a/day/1 a/night/1 b/day/1", {}, "missing_label", "?label_level=2"),
    ("a/1 b/1 b/old/1", {}, "missing_label", "?label_level=2"),
    ("a/1 a/2 a/3 a/day/1 a/night/1", {}, "missing_label", "?label_level=2"),
    ("bus/1 train/steam/1 train/diesel/1", {}, "missing_label", "?label_level=2"),
    ("train/1 val/1", {}, "missing_label", "no annotation"),
    ("images/train/1 images/val/1", {}, "missing_label", "no annotation"),
    ("set/train/1 set/val/1", {}, "missing_label", "no annotation"),
    ("signs_train/1 signs_test/1", {}, "missing_label", "no annotation"),
    ("train/1 test1/1", {}, "missing_label", "no annotation"),
    ("trainval/1 test/1", {}, "missing_label", "no annotation"),
    ("images/1 masks/1", {}, "missing_label", "no annotation"),
    ("train/batch/1 val/a/1 val/b/1", {}, "missing_label", '"batch"'),
    ("a/1 b/1", {"label_level": 2}, "missing_label", "no folder at that level"),
    ("val/a/1 val/b/1 test/a/1", {}, "invalid_parameter", "?split=val, ?split=test"),
    ("a/1 b/1", {"split": "test"}, "invalid_parameter", "no test split"),
    ("a/1 b/1", {"split": "dev"}, "invalid_parameter", "train, val, test or all"),
    ("a/1 b/1", {"label_level": 0}, "invalid_parameter", "label_level"),
    ("a/1 b/1", {"label_level": 1, "label": "q"}, "invalid_parameter", "label_level"),
    ("a/1 b/1", {"label_level": 1, "label_from": "name"}, "invalid_parameter", "label_level"),
])
def test_no_label_is_invented(model, paths, query, code, advice):
    model.post("/train", tar(files(paths)), **query).fails(400, code, advice)


@pytest.mark.parametrize("paths, split", [("val/a/1 test/b/1", "test"), ("val/a/1 test/1", "val"),
                                          ("val/a/1 test/unknown/1", "val"), ("val/a/1", "val")])
def test_evaluate_takes_the_test_split_if_it_has_labels(model, paths, split):
    archive = tar(files("train/a/1 train/b/1 " + paths))
    model.train(archive)
    figures = model.evaluate(archive)
    assert (figures["split"], figures["count"]) == (split, 1)
    assert len(model.recall(archive)) == 2 + len(paths.split())
    assert len(model.recall(archive, split="train")) == 2


def test_evaluate_does_not_fall_back_on_the_training_split(model):
    archive = tar(LAYOUTS["Kaggle"])
    model.train(archive)
    model.post("/evaluate", archive).fails(400, "missing_label", "?split=train")
    assert model.evaluate(archive, split="train")["accuracy"] == 1


@pytest.mark.parametrize("lists, labels, counts", [
    ({"train.txt": "a/1.png\nb/1.png", "val.txt": "a/2.png"}, "a b", {"other_split": 1}),
    ({"signs_train.txt": "a/1\nb/1", "signs_valid.txt": "a/2"}, "a b", {"other_split": 1}),
    ({"labels.csv": "file,label\na/1.png,x\nb/1.png,y", "test.csv": "file,label\na/2.png,x"},
     "x y", {"other_split": 1}),
    ({"labels.csv": "file,label\na/1.png,x\nb/1.png,y\na/2.png,x", "train.txt": "b/1.png"},
     "y", {"no_split": 2})])
def test_what_a_list_holds_out_is_not_taught(model, lists, labels, counts):
    reply = model.train(tar(as_bytes({**files("a/1.png a/2.png b/1.png"), **lists})))
    assert (labels_of(reply), reply["split"], left_out(reply)) == (labels, "train", counts)


def test_a_list_that_says_more_is_refused_and_still_splits_what_the_url_labels(model):
    lists = {"train.txt": "a/1.png 0\nb/1.png\t1,1,8,8,0", "val.txt": "a/2.png 0"}
    archive = tar(as_bytes({**files("a/1.png a/2.png b/1.png"), **lists}))
    model.post("/train", archive).fails(400, "invalid_annotation", "train.txt", "?label_from=")
    assert labels_of(model.train(archive, label_from="folder")) == "a b"


def ways_to_teach(label):
    return [{"body": sign(0), "label": label},
            {"parts": [("label", label), ("file", "x.png", sign(0))]},
            {"parts": [("file", f"{label}.png", sign(0))]},
            {"body": tar({f"{label}/1.png": sign(0)}), "label_from": "folder"},
            {"body": {"inputs": [{"image": b64(sign(0)), "label": label}]}},
            {"body": {"inputs": [{"image": b64(sign(0)),
                                  "objects": [{"box": [0, 0, 8, 8], "label": label}]}]}}]


@pytest.mark.parametrize("label", ["stop ", "  stop", "\u00a0stop\u3000"])
def test_a_label_with_spaces_around_it_joins_the_plain_one(model, label):
    for way in ways_to_teach(label):
        assert labels_of(model.train(**way)) == "stop"


@pytest.mark.parametrize("label", ["   ", "\u00a0"])
def test_a_blank_label_is_refused(model, label):
    for way in ways_to_teach(label):
        model.post("/train", **way).fails(400, "invalid_label", "blank")


def test_a_stored_label_with_spaces_can_still_be_found(api):
    header = {"format": "engram-model", "version": 1, "next_id": 3,
              "settings": {"kind": "hamming", "input": {"length": 64}}}
    model = api.model("spaced")
    entries = [{"id": i, "label": label, "count": 1, "data": b64(bytes([i] * 8))}
               for i, label in enumerate(["stop ", " "], 1)]
    model.post("/import", seal([header, *entries])).ok(201)
    assert [pattern["id"] for pattern in model.listed("patterns", label="stop ")] == [1]
    assert [pattern["id"] for pattern in model.listed("patterns", label=" ")] == [2]
