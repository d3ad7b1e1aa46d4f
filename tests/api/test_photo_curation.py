"""Looking after a photo model: audit, discover and embeddings."""
import io

import numpy as np
import pytest
from PIL import Image

from harness.crops import archive, crops, images
from harness.pictures import b64, encode, examples

UNTAUGHT = ("roundabout", "parking", "danger")
TAUGHT = [pair for pair in crops(12, seed=1) if pair[0] not in UNTAUGHT]
UNSEEN = crops(5, seed=2)
WRONG = {3: "stop", 40: "give-way", 77: None}  # the labels given to these places of TAUGHT


@pytest.fixture(scope="module")
def signs(api):
    """A model with a few wrong labels, which no test may change."""
    model = api.create(kind="photo")
    given = [(WRONG.get(place, label) or "junk", png) for place, (label, png) in enumerate(TAUGHT)]
    model.train(archive(given), negative_label="junk")
    return model


def embeddings(model, pairs):
    results = model.recall(images(png for _, png in pairs), include="embedding")
    fit, = {result["fit"] for result in results}
    return np.array([result["embedding"] for result in results]), fit


def test_audit_puts_the_wrong_labels_first_and_suggests_the_right_ones(signs):
    suspects = signs.post("/audit", limit=10).ok()["suspects"]
    scores = [suspect["score"] for suspect in suspects]
    assert len(scores) == 10 and scores == sorted(scores, reverse=True)
    assert scores[len(WRONG) - 1] > 0.5 > scores[-1]
    found = {signs.get(f"/patterns/{suspect['id']}").ok()["source"]:
             (suspect["label"], suspect["suggested_label"]) for suspect in suspects[:len(WRONG)]}
    assert found == {f"{label or 'junk'}/{place}.png": (label, TAUGHT[place][0])
                     for place, label in WRONG.items()}


def test_a_drawing_under_a_wrong_label_is_the_first_suspect(api):
    model = api.create(kind="photo")
    model.train(archive(pair for pair in TAUGHT if pair[0] in ("stop", "give-way", "one-way")))
    model.train(examples()["stop"], label="stop")
    model.train(examples()["give-way"], label="one-way")
    first, second = model.post("/audit", limit=2).ok()["suspects"]
    assert (first["label"], first["suggested_label"]) == ("one-way", "give-way")
    assert first["score"] > 0.5 > second["score"]
    model.delete().ok(204)


def test_a_model_of_drawings_discovers_the_signs_that_it_lacks(api):
    model = api.create(kind="photo")
    model.train([{"image": b64(examples()[label]), "label": label}
                 for label in ("stop", "one-way")])
    asked = [pair for pair in UNSEEN if pair[0] in ("stop", *UNTAUGHT)]
    groups = model.post("/discover", archive(asked)).ok()["groups"]
    assert sorted((group["id"].split("/")[0], group["count"]) for group in groups) == [
        (label, 5) for label in sorted(UNTAUGHT)]
    model.delete().ok(204)


def test_a_model_of_one_label_has_no_suspects(api):
    model = api.create(kind="photo")
    model.train(examples()["stop"], label="stop")
    assert model.post("/audit").ok() == {"suspects": []}


def test_discover_makes_a_group_of_each_untaught_sign(signs):
    before = signs.show()
    found = signs.post("/discover", archive(UNSEEN)).ok()
    members = {}
    for result, recalled in zip(found["results"], signs.recall(archive(UNSEEN)), strict=True):
        members.setdefault(result.pop("group"), []).append(result["id"])
        assert result == recalled
        assert (result["id"] in members.get(None, [])) == (result["label"] is not None)
    largest = found["groups"][:len(UNTAUGHT)]
    assert {group["id"].split("/")[0] for group in largest} == set(UNTAUGHT)
    for place, group in enumerate(found["groups"]):
        assert (group["group"], group["count"]) == (place, len(members[place]))
        assert found["results"][group["input"]]["id"] == group["id"] in members[place]
        assert len({name.split("/")[0] for name in members[place]}) == 1
    assert [group["count"] for group in largest] == [5] * len(UNTAUGHT)
    assert signs.show() == before


def test_discover_takes_boxes_and_lets_a_bad_input_fail_alone(signs):
    frame = Image.new("RGB", (128, 64))
    for left, label in (0, "stop"), (64, "roundabout"):
        png = next(png for each, png in UNSEEN if each == label)
        frame.paste(Image.open(io.BytesIO(png)).resize((64, 64)), (left, 0))
    bad = {"image": b64(b"no picture")}
    boxed = {"image": b64(encode(np.asarray(frame))), "boxes": [[0, 0, 64, 64], [64, 0, 128, 64]]}
    found = signs.post("/discover", {"inputs": [bad, boxed]}).ok()
    assert [(result.get("label"), result["group"]) for result in found["results"]] == [
        (None, None), ("stop", None), (None, 0)]
    assert found["groups"] == [{"group": 0, "count": 1, "input": 1, "box": 1}]
    assert signs.post("/discover", {"inputs": [boxed]}, min_score=0).ok()["groups"] == []
    assert signs.post("/discover", {"inputs": [bad]}).json["code"] == found["results"][0]["code"]


@pytest.mark.parametrize("task", ["audit", "discover"])
def test_each_runs_as_a_job_and_only_on_a_taught_photo_model(api, signs, task):
    body = UNSEEN[0][1] if task == "discover" else None
    accepted = signs.post(f"/{task}", body, headers={"Prefer": "respond-async"})
    job = api.await_job(accepted.headers["Location"])
    assert job["result"] == signs.post(f"/{task}", body).ok()
    api.create(kind="hamming").post(f"/{task}", body).fails(409, "wrong_kind", "photo")
    api.create(kind="photo").post(f"/{task}", body).fails(409, "empty_model")


def test_embeddings_are_unit_vectors_that_lie_nearest_to_their_like(signs):
    vectors, _ = embeddings(signs, UNSEEN)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    nearest = (vectors @ vectors.T - 2 * np.eye(len(vectors))).argmax(axis=1)
    assert [UNSEEN[other][0] for other in nearest] == [label for label, _ in UNSEEN]


def test_embeddings_change_only_with_the_fit_that_they_name(daemon):
    model = daemon.api.create(kind="photo")
    model.train(archive(TAUGHT[:4]))
    vectors, fit = embeddings(model, UNSEEN[:2])
    model.post("/copy", {"to": "frozen"}).ok(201)
    model.train(archive(TAUGHT[4:6]))
    later, later_fit = embeddings(model, UNSEEN[:2])
    assert later_fit != fit and not np.array_equal(later, vectors)
    daemon.restart()
    kept, kept_fit = embeddings(daemon.api.model("frozen"), UNSEEN[:2])
    assert kept_fit == fit and np.array_equal(kept, vectors)
