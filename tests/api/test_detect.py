"""Finding signs in frames: the drawn road of examples/, and real frames under `--data`."""
import io
import json
import sys

import numpy as np
import pytest
from PIL import Image

from harness import ROOT
from harness.client import unique_name
from harness.crops import archive, crops
from harness.datasets import assumed, pack, voc_file, voc_object
from harness.models import seal, settled, unchanged
from harness.pictures import b64, encode, tar

sys.path.append(str(ROOT / "tests/bench"))
import annotated  # noqa: E402 (a scorer that shares nothing with the daemon's)

ROAD = ROOT / "examples/road"
NAMES = (ROAD / "classes.txt").read_text().split()
FRAMES = annotated.read_yolo(ROAD / "images", ROAD / "labels", NAMES)
FRAME = (ROOT / "examples/frame.jpg").read_bytes()
SIGNS = {"give-way": [39, 137, 99, 193], "one-way": [181, 173, 212, 189],
         "speed-30": [432, 155, 461, 185], "stop": [533, 121, 599, 189]}


def as_input(picture, objects):
    return {"image": b64(picture),
            "objects": [{"label": label, "box": box} for label, box in objects]}


def picture_of(image):
    return encode(np.asarray(image))


def opened(picture):
    return Image.open(io.BytesIO(picture))


def detections(model, picture=FRAME, **query):
    (result,) = model.post("/detect", picture, **query).ok()["results"]
    return result["detections"]


def named(model, picture=FRAME, **query):
    return sorted(each["label"] for each in detections(model, picture, **query) if each["label"])


def labels_at(model, box, picture=FRAME):
    return [each["label"] for each in detections(model, picture)
            if annotated.overlap(each["box"], box) > 0.5]


def copy_of(model):
    name = unique_name()
    model.post("/copy", {"to": name}).ok(201)
    return model.client.model(name)


@pytest.fixture(scope="module")
def road(api):
    model = api.create(kind="photo")
    model.train([frame.as_input() for frame in FRAMES])
    return settled(model)


def test_signs_are_named_in_tight_boxes_best_first(road):
    with unchanged(road):
        (result,) = road.post("/detect", FRAME, top_k=2).ok()["results"]
    found = result["detections"]
    assert (result["width"], result["height"]) == (640, 360)
    assert sorted(each["label"] for each in found) == sorted(SIGNS)
    assert all(annotated.overlap(each["box"], SIGNS[each["label"]]) > 0.8 for each in found)
    assert found == sorted(found, key=lambda each: -each["score"])
    assert all(len(each["candidates"]) == 2 for each in found)


def test_every_taught_object_is_found_in_a_copy_of_its_frame(road):
    copies = [as_input(picture_of(Image.open(path).point(lambda value: value ^ 1)), objects)
              for path, objects in FRAMES]
    scores = road.evaluate(copies)["detection"]
    assert (scores["precision"], scores["recall"], scores["frame_count"]) == (1, 1, len(FRAMES))


def test_a_larger_or_a_turned_frame_gives_the_same_signs(road):
    assert named(road, picture_of(opened(FRAME).resize((1920, 1080)))) == sorted(SIGNS)
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    opened(FRAME).rotate(90, expand=True).save(file, "JPEG", exif=exif, quality=95)
    assert labels_at(road, SIGNS["stop"], file.getvalue()) == ["stop"]


@pytest.mark.parametrize("label", ["give-way", "speed-30", "stop"])
def test_a_sign_is_named_with_a_quarter_of_it_beyond_the_edge(road, label):
    left, top, right, bottom = SIGNS[label]
    edge = right - (right - left) // 4
    picture = picture_of(opened(FRAME).crop((0, 0, edge, 360)))
    assert labels_at(road, [left, top, edge, bottom], picture) == [label]


def test_a_request_may_state_its_sizes_and_its_threshold(road):
    assert named(road, min_size=45) == ["give-way", "stop"]
    assert named(road, max_size=45) == ["one-way", "speed-30"]
    assert [each["label"] for each in detections(road, min_score=1)] == [None] * 4
    road.post("/detect", FRAME, min_size=50, max_size=40).fails(400, "invalid_parameter", "above")
    road.post("/detect", FRAME, min_size=7).fails(400, "invalid_parameter", "min_size")


def test_a_crowded_frame_lists_a_hundred_and_says_so(road):
    crowd = np.tile(np.asarray(opened(FRAME))[145:195, 421:471], (11, 11, 1))
    files = {"a.png": encode(crowd), "b.jpg": FRAME}
    crowded, plain = road.post("/detect", tar(files)).ok()["results"]
    assert [each["label"] for each in crowded["detections"]] == ["speed-30"] * 100
    assert crowded["truncated"] and "truncated" not in plain


def test_a_bad_frame_fails_alone(road):
    files = {"a.jpg": FRAME, "b.jpg": FRAME[:4000], "c.png": encode(np.zeros((1, 1), np.uint8)),
             "d.png": encode(np.zeros((1, 65537), np.uint8))}
    good, cut, tiny, wide = road.post("/detect", tar(files)).ok()["results"]
    assert (good["id"], good["detections"]) == ("a.jpg", detections(road))
    assert (cut["code"], wide["code"]) == ("invalid_picture", "picture_too_large")
    assert tiny["detections"] == []
    road.post("/detect", FRAME[:4000]).fails(400, "invalid_picture")
    road.post("/detect", {"inputs": [{"bits": "0101"}]}).fails(400, "invalid_input", "pictures")


def test_a_model_that_cannot_detect_says_what_to_teach(api):
    api.create(kind="hamming").post("/detect", FRAME).fails(409, "wrong_kind")
    model = api.create(kind="photo")
    model.post("/detect", FRAME).fails(409, "no_detector", "annotated frames")
    model.train([as_input(FRAME, [])])
    model.post("/detect", FRAME).fails(409, "no_detector", "labelled crops")


def test_changes_of_labels_show_in_the_next_reply(road):
    model = copy_of(road)
    model.patch("/patterns", {"label": "halt"}, label="stop").ok()
    assert labels_at(model, SIGNS["stop"]) == ["halt"]

    boxes = {each["label"]: each["box"] for each in detections(model)}
    model.train([{"image": b64(FRAME), "boxes": [boxes["give-way"]], "label": "yield"},
                 {"image": b64(FRAME), "boxes": [boxes["one-way"]], "negative": True}])
    assert named(model) == ["halt", "speed-30", "yield"]
    assert labels_at(model, SIGNS["one-way"]) == []
    model.delete().ok(204)


def test_a_tie_gets_no_name_however_low_the_threshold(road):
    model = copy_of(road)
    model.delete("/patterns", label="stop").ok()
    stops = [np.asarray(opened(png)) for label, png in crops(12, seed=1) if label == "stop"]
    model.train(archive((label, encode(pixels ^ change)) for pixels in stops
                        for label, change in (("stop", 0), ("halt", 1))))
    for threshold in (0.55, 0.2):
        model.patch("", {"min_score": threshold}).ok()
        (tie,) = [each for each in detections(model, min_score=0)
                  if annotated.overlap(each["box"], SIGNS["stop"]) > 0.5]
        assert tie["candidates"][0]["score"] < 0.55 and tie["score"] < 0.5
    model.delete().ok(204)


def test_a_sign_without_a_box_is_unknown_and_not_background(api):
    model = api.create(kind="photo")
    model.train([as_input(path.read_bytes(), [each for each in objects if each[0] != "speed-30"])
                 for path, objects in FRAMES])
    (unknown,) = [each for each in detections(model) if each["label"] is None]
    assert annotated.overlap(unknown["box"], SIGNS["speed-30"]) > 0.7
    model.train([{"image": b64(FRAME), "boxes": [unknown["box"]], "label": "speed-30"}])
    assert named(model) == sorted(SIGNS)
    model.delete().ok(204)


def test_teaching_a_frame_mends_a_miss_and_a_false_find(road):
    model, frame = copy_of(road), opened(FRAME)
    board, box = np.kron(np.indices((4, 4)).sum(0) % 2, np.ones((8, 8))), [300, 40, 332, 72]
    frame.paste(Image.fromarray(np.uint8(board[..., None] * [250, 220, 0])), box)
    missed = picture_of(frame)
    poster = Image.new("RGB", (160, 160), "grey")
    poster.paste(opened(FRAME).crop((520, 110, 610, 200)).rotate(8), (30, 30))
    assert labels_at(model, box, missed) == [] and named(model, picture_of(poster)) == ["stop"]

    model.train([as_input(missed, [*SIGNS.items(), ("board", box)]),
                 as_input(picture_of(poster), [])])
    assert model.show()["refit_pending"], "a correction does not wait for the fit"
    assert named(model, missed) == sorted([*SIGNS, "board"])
    assert detections(model, picture_of(poster)) == []

    settled(model)
    for picture, labels in (frame, [*SIGNS, "board"]), (poster, []):
        nearly_the_same = picture_of(picture.point(lambda value: value ^ 1))
        assert named(model, nearly_the_same) == sorted(labels)


def test_a_taught_frame_is_known_by_all_its_pixels(road):
    """Its own boxes are the answer, also without the `sample` that format 2 never kept."""
    model, frame = copy_of(road), np.array(opened(FRAME))
    model.train([as_input(encode(frame), [("stop", SIGNS["stop"])])])
    lines = [json.loads(line) for line in model.export().splitlines()[:-1]]
    assert all([line.pop("sample") for line in lines if line.get("table") == "frames"])
    older = model.client.model(unique_name())
    older.post("/import", seal(lines)).ok(201)
    other = frame.copy()
    other[1, 1] ^= 1
    for each in (model, older):
        assert [found["box"] for found in detections(each, encode(frame))] == [SIGNS["stop"]]
        assert [found["box"] for found in detections(each, encode(other))] != [SIGNS["stop"]]
        each.delete().ok(204)


def test_a_negative_example_leaves_the_detector_alone(road):
    model = copy_of(road)
    model.train([{"image": b64(FRAME), "boxes": [[250, 250, 300, 300]], "negative": True}])
    assert not model.show()["refit_pending"]
    assert [each["box"] for each in detections(model)] == [each["box"] for each in detections(road)]
    model.delete().ok(204)


def test_drawings_alone_are_enough_and_detect_waits_for_them(api):
    model = api.create(kind="photo")
    for labels in ["give-way", "stop"], ["one-way"]:
        model.train([{"image": b64((ROOT / f"examples/signs/{label}.png").read_bytes()),
                      "label": label} for label in labels])
        boxes = {each["label"]: each["box"] for each in detections(model)}
        assert all(annotated.overlap(boxes[label], SIGNS[label]) > 0.7 for label in labels)
    for batch in 2, 1:
        model.delete("/patterns", batch=batch).ok()
    model.post("/detect", FRAME).fails(409, "no_detector", "drawings")


def test_an_export_that_was_squeezed_square_serves_for_wide_frames(api):
    model, squeeze = api.create(kind="photo"), np.tile([320 / 640, 320 / 360], 2)
    model.train([as_input(picture_of(Image.open(path).resize((320, 320))),
                          [(None if label == "one-way" else label, (box * squeeze).tolist())
                           for label, box in objects]) for path, objects in FRAMES[:6]])
    assert named(model) == ["give-way", "speed-30", "stop"]


def test_a_restart_a_replica_and_an_import_on_other_kernels_detect_alike(daemon, start_daemon):
    model = daemon.api.create(kind="photo")
    model.train([frame.as_input() for frame in FRAMES[:2]])
    expected = detections(settled(model), min_score=0)
    daemon.restart(kill=True)
    assert not model.show()["refit_pending"]
    replica = start_daemon("--read-only", database=daemon.database)
    scalar = start_daemon("--workers", 1, env={"ENGRAM_SIMD": "scalar"})
    scalar.api.model(model.name).post("/import", model.export()).ok(201)
    for each in daemon, replica, scalar:
        assert detections(each.api.model(model.name), min_score=0) == expected != []


def test_evaluate_lists_misses_wrong_names_and_false_finds(road):
    truth = [("stop", SIGNS["stop"]), ("danger", SIGNS["give-way"]), (None, SIGNS["one-way"]),
             ("parking", [300, 20, 330, 50])]
    reply = road.evaluate([as_input(FRAME, truth)], include="mistakes")
    assert reply["detection"] == pytest.approx({
        "precision": 1 / 3, "recall": 1 / 3, "map50": 1 / 3, "false_per_frame": 2,
        "frame_count": 1, "min_score": 0.5})
    assert {(each["expected"], each["label"]) for each in reply["mistakes"] if "task" in each} == {
        ("danger", "give-way"), ("parking", None), (None, "speed-30")}


@pytest.mark.parametrize("label, box, precision", [
    ("bus", [0, 0, 640, 360], 1 / 4), ("speed-30", [0, 0, 640, 360], 1 / 4),
    ("bus", SIGNS["speed-30"], 1 / 4), ("speed-30", SIGNS["speed-30"], 1 / 3)])
def test_a_difficult_object_excuses_only_a_find_of_itself(road, label, box, precision):
    objects = [voc_object("stop", SIGNS["stop"]),
               voc_object(label, box, "<difficult>1</difficult>")]
    archive = pack({"a.jpg": FRAME, "a.xml": voc_file(objects, size=(640, 360))})
    scores = road.evaluate(archive)["detection"]
    assert (scores["precision"], scores["recall"]) == (pytest.approx(precision), 1)


def test_yolo_is_scored_as_ultralytics_does(road):
    """A picture with no text shows nothing, a repeated row counts once, and a tiny box counts."""
    rows = (ROAD / "labels/2.txt").read_text() * 2 + "0 0.5 0.1 0.004 0.004"
    archive = pack({"classes.txt": "\n".join(NAMES), "images/b.jpg": FRAME, "labels/a.txt": rows,
                    "images/a.jpg": (ROAD / "images/2.jpg").read_bytes()})
    reply = road.evaluate(archive)
    assert [reply["detection"][name] for name in ("precision", "recall", "frame_count")] == [
        4 / 8, 4 / 5, 2]
    assert (reply["count"], assumed(reply)) == (4, {"empty_frames": 1})
    assert road.evaluate(archive, assume="unannotated_frames")["detection"]["precision"] == 1


def test_a_model_that_is_always_right_is_told_to_keep_its_threshold(road):
    reply = road.evaluate([frame.as_input() for frame in FRAMES])
    assert reply["accuracy"] == 1 and reply["suggested_min_score"] == reply["min_score"]


def own_scores(model, frames):
    """Precision, recall, mAP and the AP of all labels together, from the replies of `detect`."""
    usual, every = ([find for frame in frames for find in annotated.match(
        frame, detections(model, frame.path.read_bytes(), **query))]
        for query in ({}, {"min_score": 0}))
    right = sum(find.size is not None for find in usual)
    count = sum(len(each.objects) for each in frames)
    return ({"precision": right / len(usual), "recall": right / count,
             "map50": annotated.mean_average_precision(every, frames)},
            annotated.average_precision(every, count))


def test_evaluate_agrees_with_another_scorer(road):
    rng = np.random.default_rng(1)
    frames = [annotated.Frame(path, [
        (label if rng.random() < 0.7 else str(rng.choice(NAMES)),
         (np.array(box) + rng.uniform(0, 14)).tolist())
        for label, box in objects if rng.random() < 0.8]) for path, objects in FRAMES]
    expected, _ = own_scores(road, frames)
    scores = road.evaluate([frame.as_input() for frame in frames])["detection"]
    assert 0.2 < expected["map50"] < 0.8
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


@pytest.mark.data
def test_real_frames(daemon, data):
    model = daemon.api.create(kind="photo")
    model.train((data / "gtsrb-sample/train.tar").read_bytes())
    archive = tar({str(path.relative_to(data)): path.read_bytes()
                   for path in sorted((data / "gtsdb").rglob("*.*"))})
    assert model.train(archive)["frame_count"] == 394
    expected, average_precision = own_scores(settled(model), annotated.read_gtsdb(data, "val"))
    assert expected["precision"] >= 0.95 and expected["recall"] >= 0.95
    assert average_precision >= 0.97
    scores = model.evaluate(archive)["detection"]
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
