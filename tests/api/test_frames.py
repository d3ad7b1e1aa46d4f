"""The annotated frames that a photo model keeps."""
import base64
import json
import random

import numpy as np
import pytest

from harness import frames
from harness.client import unique_name
from harness.fixtures import FOLDER
from harness.frames import PLACES, annotated
from harness.models import seal, unchanged
from harness.pictures import decode


@pytest.fixture
def model(api):
    model = api.create(kind="photo")
    model.train([annotated(1, {0: "a", 1: "b", 2: None}), annotated(2, {})])
    return model


def pixels(model, number=1):
    return decode(model.get(f"/frames/{number}", headers={"Accept": "image/png"}).ok()).astype(int)


def region(picture, place):
    x1, y1, x2, y2 = PLACES[place]
    return picture[y1:y2, x1:x2]


def test_a_frame_is_listed_with_its_objects_and_picture(model):
    assert frames.stored(model) == {"1.png": {0: "a", 1: "b", 2: None}, "2.png": {}}
    frame = model.get("/frames/1").ok()
    assert (frame["width"], frame["height"]) == (128, 48)
    assert [item["pattern_id"] for item in frame["objects"]] == [1, 2, None]
    assert [(each["source"], each["box"]) for each in model.listed("patterns")] == [
        ("1.png", PLACES[0]), ("1.png", PLACES[1])]
    assert np.abs(pixels(model) - decode(frames.picture(1))).mean() < 3
    assert [(each["count"], each["frame_count"]) for each in model.listed("batches")] == [(2, 2)]
    model.get("/frames/3").fails(404, "not_found", "frame")


def test_the_same_frame_again_changes_nothing(model):
    before = model.show()
    reply = model.train([annotated(1, {0: "a", 1: "b", 2: None})])
    assert [pattern["created"] for pattern in reply["patterns"]] == [False, False]
    assert model.show()["revision"] == before["revision"]


def test_editing_a_stored_frame_keeps_the_examples_whose_boxes_stay(model):
    before = model.listed("patterns", include="image")
    edited = {**annotated(1, {0: "a", 1: "c", 2: "d"}),
              "image": model.get("/frames/1", include="image").ok()["image"]}
    reply = model.train([edited])
    assert (reply["added"], reply["relabelled"]) == (1, 1)
    assert model.listed("patterns", include="image")[:2] == [before[0], {**before[1], "label": "c"}]


def test_a_new_annotation_replaces_the_old_until_it_is_taken_back(model):
    batch = model.train([annotated(1, {0: "c", 2: "d"})])["batch"]
    assert frames.stored(model)["1.png"] == {0: "c", 2: "d"}
    assert sorted(each["label"] for each in model.listed("patterns")) == ["c", "d"]
    model.delete("/patterns", batch=batch).ok()
    assert frames.stored(model)["1.png"] == {0: "a", 1: "b", 2: None}
    assert sorted(each["label"] for each in model.listed("patterns")) == ["a", "b"]


def test_a_frame_as_the_daemon_shows_it_can_be_annotated_again(model):
    shown = model.get("/frames/1", include="image").ok()["image"]
    model.train([{**annotated(1, {2: "d"}), "image": shown}])
    assert frames.stored(model) == {"1.png": {2: "d"}, "2.png": {}}


def test_an_object_follows_its_example(model):
    model.patch("/patterns/1", {"label": "c"}).ok()
    model.patch("/patterns", {"label": "d"}, label="b").ok()
    assert frames.stored(model)["1.png"] == {0: "c", 1: "d", 2: None}


def test_a_forgotten_object_is_erased_and_ignored(model):
    before = pixels(model)
    model.delete("/patterns/1").ok(204)
    assert frames.stored(model)["1.png"] == {0: None, 1: "b", 2: None}
    assert region(before, 0).std() > 20 and region(pixels(model), 0).std() < 3
    assert np.abs(region(pixels(model), 2) - region(before, 2)).mean() < 2


def test_a_forgotten_frame_takes_only_its_own_examples(model):
    model.train([{"image": annotated(3, {})["image"], "boxes": [PLACES[0]], "label": "crop"}])
    model.delete("/frames/1").ok(204)
    assert frames.stored(model) == {"2.png": {}}
    assert [each["label"] for each in model.listed("patterns")] == ["crop"]


def test_frames_reach_a_restart_a_replica_an_import_and_a_copy(daemon, start_daemon):
    model = daemon.api.create(kind="photo")
    model.train([annotated(1, {0: "a", 1: "b"})])
    model.train([annotated(1, {0: "c", 2: None})])
    expected = model.listed("frames", include="image")
    daemon.restart(kill=True)
    daemon.api.model("imported").post("/import", model.export()).ok(201)
    model.post("/copy", {"to": "copy"}).ok(201)
    replica = start_daemon("--read-only", database=daemon.database)
    for name in (model.name, "imported", "copy"):
        assert replica.api.model(name).listed("frames", include="image") == expected
        assert replica.api.model(name).export() == model.export()


@pytest.mark.parametrize("version, table, change", [
    (3, "frames", {"width": 7}), (3, "frames", {"pixels": "AAAA"}), (3, "batches", {"id": 0}),
    (3, "batches", {"table": "secrets"}), (3, "batches", {"table": "takeovers"}),
    (3, "annotations", {"batch": 99}), (3, "annotations", {"version": 99}),
    (3, "annotations", {"is_background": 1}), (3, "teachings", {"entry": 99}),
    (3, "teachings", {"frame": 99}), (3, "teachings", {"x2": -5.0}),
    (3, "pictures", {"data": base64.b64encode(b"no picture").decode()}),
    (2, "frames", {"object_count": 99}), (2, "frames", {"width": 7}), (2, "frames", {"batch": 99}),
    (2, "objects", {"entry": 99}), (2, "objects", {"frame": 99}), (2, "objects", {"x2": -5.0}),
    (2, "takeovers", {"entry": 99}),
], ids=str)
def test_an_export_whose_records_disagree_is_refused(api, version, table, change):
    export = (FOLDER / f"v{version}" / "photo.engram").read_bytes()
    lines = [json.loads(line) for line in export.splitlines()[:-1]]
    next(line for line in lines if line.get("table") == table).update(change)
    target = api.model(unique_name())
    target.post("/import", seal(lines)).fails(400, "invalid_export")
    target.get().fails(404, "model_not_found")


def test_an_export_with_any_other_number_is_refused_or_makes_a_sound_model(daemon):
    model = daemon.api.create(kind="photo")
    model.train([annotated(1, {0: "a", 1: "b"})])
    model.train([annotated(1, {0: "c", 2: None})])
    original = model.export().splitlines()[:-1]
    rng = random.Random(0)
    statuses = set()
    for number in range(30):
        lines = list(map(json.loads, original))
        line = rng.choice(lines[1:])
        name = rng.choice([name for name, value in line.items() if type(value) is int])
        line[name] = rng.choice([0, line[name] - 1, line[name] + 1, 2 ** 53])
        mutant = daemon.api.model(f"mutant-{number}")
        statuses.add(status := mutant.post("/import", seal(lines)).status)
        if status == 201:
            mutant.delete("/patterns", batch=rng.choice([1, 2])).ok()
            mutant.listed("frames", include="image")
    assert statuses == {201, 400}
    daemon.restart()


def test_a_dry_run_gives_the_same_reply_and_stores_nothing(model):
    inputs = [annotated(1, {0: "c"}), annotated(3, {1: "b", 2: "d"})]
    with unchanged(model):
        dry = model.train(inputs, dry_run=True)
    real = model.train(inputs)
    assert dry["frame_count"] == 2 and [each["label"] for each in dry["labels"]] == ["c", "b", "d"]
    for reply in (dry, real):
        del reply["revision"]
    assert dry == real
