"""The photo kind: what it names, what it turns away, and how it takes corrections."""
import io
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from harness.client import PATIENCE_SECONDS, unique_name
from harness.crops import archive, blanks, crops, images
from harness.pictures import as_parts, b64, encode, examples, tar
from harness.watch import cpu_seconds, wait_until

FEW, MANY = 2, 25  # crops a label: a model that is fitted at once, and one that is refitted later
UNSEEN = crops(5, seed=2)


def taught(api, pairs):
    model = api.create(kind="photo")
    model.train(archive(pairs))
    return model


def name(model, png, **query):
    return model.recall(png, **query)[0]["label"]


def answers(model):
    return model.recall(images([png for _, png in UNSEEN] + list(blanks(10, seed=3))))


def fit_of(model):
    return model.recall(UNSEEN[0][1], include="embedding")[0]["fit"]


def await_refit(model):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while model.show()["refit_pending"]:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_alike(model, other):
    """The same labels and scores, whatever the ids."""
    for ours, theirs in zip(answers(model), answers(other), strict=True):
        assert ours["label"] == theirs["label"]
        assert ours["candidates"][0]["label"] == theirs["candidates"][0]["label"]
        assert ours["score"] == pytest.approx(theirs["score"], abs=1e-5)


@pytest.fixture(scope="module")
def signs(api):
    """A model that no test may change."""
    return taught(api, crops(10, seed=1))


def test_one_drawing_a_label_names_camera_crops(api):
    model = api.create(kind="photo")
    model.train(parts=as_parts(examples()), label_from="name")
    assert model.evaluate(archive(UNSEEN))["top1_accuracy"] >= 0.9


def test_a_single_example_is_a_model(api):
    model = api.create(kind="photo")
    model.train(examples()["stop"], label="stop")
    assert name(model, examples()["stop"]) == "stop"
    assert name(model, blanks(1, seed=3)[0]) is None


def test_signs_are_named_and_all_else_is_unknown_by_default(signs):
    assert signs.evaluate(archive(UNSEEN))["accuracy"] >= 0.95
    assert signs.evaluate(images(blanks(100, seed=3)), negative=True)["unknown_rate"] >= 0.95
    noise = np.random.default_rng(1).integers(0, 256, (48, 48, 3))
    for pixels in noise, np.zeros((48, 48)), np.full((48, 48, 3), 255), np.full((1, 1), 128):
        result, = signs.recall(encode(pixels))
        assert result["label"] is None and len(result["candidates"]) == 3
        assert result["reason"] == "no label fits well enough"
    assert "reason" not in signs.recall(UNSEEN[0][1])[0]


def test_when_two_labels_fit_equally_well_the_answer_is_unknown(api):
    stops = [png for label, png in crops(10, seed=1) if label == "stop"]
    model = taught(api, zip(itertools.cycle(["stop", "halt"]), stops))
    results = model.recall(images(png for label, png in UNSEEN if label == "stop"))
    ties = [result for result in results if result["label"] is None]
    assert len(ties) >= 4
    for tie in ties:
        assert tie["reason"] == "two labels fit about equally well"
        assert {each["label"] for each in tie["candidates"]} == {"stop", "halt"}


def test_salt_and_pepper_does_not_hide_a_sign(signs):
    rng = np.random.default_rng(1)
    for label, png in UNSEEN[:12]:
        pixels = np.array(Image.open(io.BytesIO(png)))
        draws = rng.random(pixels.shape[:2])
        pixels[draws < 0.1], pixels[draws > 0.9] = 0, 255
        assert name(signs, encode(pixels)) == label


def test_interlacing_does_not_hide_a_sign(signs):
    combed = []
    for label, png in UNSEEN:
        pixels = np.array(Image.open(io.BytesIO(png)))
        pixels[1::2] = np.roll(pixels[1::2], 5, axis=1)
        combed.append((label, encode(pixels)))
    assert signs.evaluate(archive(combed))["accuracy"] >= 0.85


def test_min_score_overrides_the_calibrated_threshold(api):
    model = taught(api, crops(FEW, seed=1))
    blank = blanks(1, seed=3)[0]
    calibrated = model.show()["calibrated_min_score"]
    assert model.recall(blank)[0]["score"] < calibrated < 1
    assert name(model, blank, min_score=0) is not None
    model.patch(body={"min_score": 0}).ok()
    assert name(model, blank) is not None
    model.patch(body={"min_score": "auto"}).ok()
    assert name(model, blank) is None


def test_file_names_are_labels_only_when_asked_for(api):
    model = api.create(kind="photo")
    reply = model.post("/train?drawing=false", parts=as_parts(examples()))
    reply.fails(400, "missing_label", "label_from=name")
    assert model.show()["pattern_count"] == 0


def by_query(model, pngs):
    return model.train(images(pngs), negative=True)


def by_folder(model, pngs):
    return model.train(archive(("junk", png) for png in pngs), negative_label="junk",
                       label_from="folder")


def by_member(model, pngs):
    return model.train([{"image": b64(png), "negative": True} for png in pngs])


@pytest.mark.parametrize("teach", [by_query, by_folder, by_member])
def test_negative_examples_turn_away_a_lookalike(api, teach):
    """A model of discs with other things on them is told that roundabouts are none of those."""
    model = taught(api, [pair for pair in crops(FEW, seed=1) if pair[0] != "roundabout"])
    negatives = [png for label, png in crops(4, seed=4) if label == "roundabout"]
    strangers = images(png for label, png in UNSEEN if label == "roundabout")
    before = model.recall(strangers)

    assert [pattern["label"] for pattern in teach(model, negatives)["patterns"]] == [None] * 4
    assert len(model.listed("patterns", negative=True)) == 4
    after = model.recall(strangers + images(negatives), top_k=100)
    assert {(result["label"], result["reason"]) for result in after} == {
        (None, "it is like a negative example")}
    assert all(new["score"] < old["score"] for new, old in zip(after, before))
    assert {each["label"] for each in after[0]["candidates"]} == set(examples()) - {"roundabout"}
    assert name(model, crops(FEW, seed=1)[0][1]) == "ahead-only"


def test_the_suggested_min_score_is_the_least_that_gives_the_precision(signs):
    trial = archive([*UNSEEN, *(("junk", png) for png in blanks(40, seed=3))])
    loose = signs.evaluate(trial, negative_label="junk", min_score=0, precision=0.95)
    assert loose["precision"] <= 0.6 and loose["negative_count"] == 40
    suggested = loose["suggested_min_score"]
    strict = signs.evaluate(trial, negative_label="junk", min_score=suggested)
    assert strict["precision"] >= 0.95 and strict["accuracy"] >= 0.9
    assert signs.evaluate(trial, negative_label="junk", precision=0.7)[
        "suggested_min_score"] < suggested


@pytest.mark.parametrize("each", [FEW, MANY])
def test_the_very_next_recall_sees_each_change(api, each):
    model = taught(api, [pair for pair in crops(each, seed=1) if pair[0] != "parking"])
    png = next(png for label, png in UNSEEN if label == "parking")
    added = model.train(png, label="parking")
    assert added["refit_pending"] == (each == MANY)
    assert name(model, png) == "parking"

    pattern = f"/patterns/{added['patterns'][0]['id']}"
    model.patch(pattern, {"label": "car park"}).ok()
    assert name(model, png) == "car park"

    model.delete(pattern).ok(204)
    candidates = model.recall(png, top_k=100)[0]["candidates"]
    assert {each["label"] for each in candidates} == set(examples()) - {"parking"}


def test_a_correction_outweighs_the_examples_around_it(api):
    model = taught(api, crops(MANY, seed=1))
    label, png = UNSEEN[0]
    assert name(model, png) == label
    model.train(png, label="stop")
    assert name(model, png) == "stop"
    await_refit(model)
    assert name(model, png) == "stop"


def test_after_changes_in_mid_refit_it_answers_as_if_freshly_taught(daemon):
    model = taught(daemon.api, crops(MANY, seed=1))
    kept = {pattern["id"]: pair
            for pattern, pair in zip(model.listed("patterns"), crops(MANY, seed=1), strict=True)}
    revision, fit = model.show()["revision"], fit_of(model)
    deadline = time.monotonic() + PATIENCE_SECONDS

    # Three changes a turn, with no pause that a refit would wait for, until a new fit shows.
    for turn, (label, png) in enumerate(itertools.cycle(crops(MANY, seed=5)), 1):
        added = model.train(png, label=f"{label} {turn}")["patterns"][0]["id"]
        assert model.recall(png)[0]["pattern_id"] == added
        model.patch(f"/patterns/{added}", {"label": label}).ok()
        kept[added] = label, png
        oldest = min(kept)
        model.delete(f"/patterns/{oldest}").ok(204)
        del kept[oldest]
        assert model.show()["revision"] == revision + 3 * turn
        if fit_of(model) != fit:
            break
        assert time.monotonic() < deadline
        time.sleep(0.1)

    for pattern_id, (label, png) in list(kept.items())[-3:]:
        result, = model.recall(png)
        assert (result["pattern_id"], result["label"]) == (pattern_id, label)
    await_refit(model)
    assert_alike(model, taught(daemon.api, kept.values()))


def test_a_refit_never_replaces_a_later_fit(daemon):
    """A large batch and a correction come in during a refit, which must then be dropped."""
    model = daemon.api.create(kind="photo")
    pixels = np.random.default_rng(1).integers(0, 256, (1500, 8 * 8), np.uint8)
    model.train(tar({f"{number % 20}/{number}.pgm": b"P5 8 8 255\n" + row.tobytes()
                     for number, row in enumerate(pixels)}))
    batch, (label, png) = archive(crops(MANY, seed=5)), UNSEEN[0]
    jobs = {"Prefer": "respond-async"}
    assert model.train(examples()["stop"], label="stop", drawing="false")["refit_pending"]
    idle = cpu_seconds(daemon)
    wait_until(lambda: cpu_seconds(daemon) > idle + 0.05)
    large = model.post("/train", batch, headers=jobs).headers["Location"]
    wait_until(lambda: daemon.api.get(large).ok()["progress"]["stage"])
    corrected = model.train(png, label=label)["revision"]
    await_refit(model)
    assert model.show()["revision"] == corrected
    copy = daemon.api.model("copy")
    copy.post("/import", model.export()).ok(201)
    assert_alike(model, copy)


def test_the_last_teaching_wins(api):
    model = taught(api, crops(FEW, seed=1))
    png = UNSEEN[0][1]
    first, = model.train(png, label="stop")["patterns"]
    for label in ("oops", "stop"):
        assert model.train(png, label=label)["patterns"] == [
            {"id": first["id"], "label": label, "created": False, "drawing": False}]
        assert name(model, png) == label


def test_a_refit_that_was_pending_at_a_kill_is_done_after_it(daemon):
    pairs = [*crops(MANY, seed=1), ("new", UNSEEN[0][1])]
    model = taught(daemon.api, pairs[:-1])
    assert model.train(pairs[-1][1], label="new")["refit_pending"]
    daemon.restart(kill=True)
    assert name(model, pairs[-1][1]) == "new"
    await_refit(model)
    assert_alike(model, taught(daemon.api, pairs))


def test_a_restart_and_a_copy_give_the_same_answers(daemon):
    model = taught(daemon.api, [*crops(10, seed=1), ("stop", examples()["stop"])])
    model.train(images(blanks(3, seed=6)), negative=True)
    await_refit(model)
    before, shown = answers(model), model.show()
    daemon.restart(kill=True)
    assert (answers(model), model.show()) == (before, shown)

    copy = daemon.api.model(unique_name())
    copy.post("/import", model.export()).ok(201)
    assert answers(copy) == before


def test_recall_is_served_from_the_old_revision_during_training(api):
    model = taught(api, crops(FEW, seed=1))
    png = UNSEEN[0][1]
    before = model.recall(png)
    batch = archive(crops(MANY, seed=5))
    with ThreadPoolExecutor() as pool:
        training = pool.submit(model.train, batch)
        meanwhile = []
        while not training.done():
            meanwhile.append(model.recall(png))
            time.sleep(0.002)
    assert training.result()["added"] == 12 * MANY
    after = model.recall(png)
    assert after != before
    served = meanwhile.count(before)
    assert served >= 10 and meanwhile == [before] * served + [after] * (len(meanwhile) - served)


def test_a_corrupt_picture_is_named_and_nothing_is_stored(api):
    model = api.create(kind="photo")
    files = {f"{label}/1.png": png for label, png in crops(1, seed=1)}
    files["stop/2.png"] = files["stop/1.png"][:-200]
    model.post("/train", tar(files)).fails(400, "invalid_picture", "stop/2.png")
    assert model.show()["pattern_count"] == 0
