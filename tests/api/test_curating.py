"""Renaming labels, copying models, and seeing mistakes."""
import pytest

from harness import zoo
from harness.models import KINDS, TRAINING_KINDS, answers, settled, taught, unchanged
from harness.pictures import as_inputs, b64, png, random_bits, tar


@pytest.mark.parametrize("kind", TRAINING_KINDS)
def test_a_label_is_renamed_or_merged_as_if_taught_so(api, kind):
    def model_of(names):
        model = api.create(**zoo.settings(kind))
        model.train([{**item, "label": names[i % 3]} for i, item in enumerate(inputs)])
        return model

    inputs = zoo.inputs(kind, 0, 6)
    model = model_of(["a", "b & c", "d"])
    assert model.patch("/patterns", {"label": "new"}, label="a").ok()["relabelled"] == 2
    assert model.patch("/patterns", {"label": "d"}, label="b & c").ok()["relabelled"] == 2
    expected = model_of(["new", "d", "d"])
    assert model.listed("labels") == expected.listed("labels")
    assert settled(model).recall(inputs) == settled(expected).recall(inputs)


def test_the_icon_of_a_label_is_not_its_odd_example(api):
    model = api.create(kind="photo")
    inputs = zoo.teaching("photo", 0, 4 * len(zoo.LABELS))["inputs"]
    odd = {**zoo.inputs("photo", 1, 2)[1], "label": inputs[0]["label"]}
    model.train([odd, *inputs])
    first = model.listed("labels")[0]
    assert first["first_id"] == 1 != first["pattern_id"]
    assert model.get(f"/patterns/{first['pattern_id']}").ok()["label"] == first["label"]


def test_a_rename_that_cannot_be_changes_nothing(api):
    model = taught(api, "hamming")
    with unchanged(model):
        model.patch("/patterns", {"label": "x"}).fails(400, "invalid_parameter", "?label=")
        model.patch("/patterns", {"label": "  "}, label="stop").fails(400, "invalid_label")
        model.patch("/patterns", {"label": None}, label="stop").fails(400, "missing_label")
        assert model.patch("/patterns", {"label": "x"}, label="none").ok()["relabelled"] == 0


@pytest.mark.parametrize("method, path, body, query", [
    ("PATCH", "/patterns", {"label": "x"}, {"label": "stop"}),
    ("DELETE", "/patterns", None, {"batch": 1}),
    ("POST", "/copy", {"to": "copy"}, {}),
])
def test_curating_needs_the_write_key_and_heeds_preconditions(start_daemon, method, path, body,
                                                              query):
    daemon = start_daemon(env={"ENGRAM_API_KEY": "w" * 32, "ENGRAM_READ_KEY": "r" * 32})
    model = taught(daemon.api, "hamming")
    reader = daemon.client(key="r" * 32).model(model.name)
    with unchanged(model):
        assert reader.listed("batches") and reader.listed("frames") == []
        assert reader.request(method, path, body, **query).status == 403
        for header in ({"If-Match": '"1"'}, {"If-None-Match": "*"}):
            assert model.request(method, path, body, headers=header, **query).status == 412
    headers = {"If-Match": model.get().headers["ETag"]}
    assert model.request(method, path, body, headers=headers, **query).status in (200, 201)


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_answers_as_its_source_and_either_changes_alone(daemon, kind):
    zoo.populate(daemon.api, [kind])
    source, copy = settled(daemon.api.model(kind)), daemon.api.model("copy")
    original = zoo.state(source, kind)
    assert source.post("/copy", {"to": "copy"}).ok(201)["name"] == "copy"
    assert zoo.state(copy, kind) == original
    source.post("/copy", {"to": "copy"}).fails(409, "model_exists")
    zoo.teach(source, kind, seed=1).ok()
    assert zoo.state(copy, kind) == original != zoo.state(source, kind)
    source.delete().ok(204)
    daemon.restart(kill=True)
    assert zoo.state(copy, kind) == original


def test_a_copy_made_during_a_refit_catches_up_by_itself(api):
    model = api.create(kind="photo")
    zoo.teach(model, "photo", 0, 104).ok()  # too many for a refit within the request
    assert zoo.teach(model, "photo", 1, 1).ok()["refit_pending"]
    etag = model.get().headers["ETag"]
    copy = api.model(f"{model.name}-2")
    model.post("/copy", {"to": copy.name}).ok(201)
    assert answers(settled(copy)) == answers(settled(model))
    assert model.get().headers["ETag"] == etag, "a refit is no change"


def test_mistakes_name_the_input_and_the_example_that_misled_it(api):
    rows = random_bits(1, 3, 256)
    model = api.create(kind="hamming", input={"width": 16, "height": 16})
    model.train(as_inputs(rows[:2], "ab"))
    files = {"a/right.png": png(rows[0]), "a/wrong.png": png(rows[1]), "b/odd.png": png(rows[2])}
    assert "mistakes" not in model.evaluate(tar(files))
    wrong, unknown = model.evaluate(tar(files), include="mistakes")["mistakes"]
    assert wrong == {"input": 1, "id": "a/wrong.png", "box": None, "expected": "a", "label": "b",
                     "score": 1, "pattern_id": 2}
    assert (unknown["id"], unknown["expected"], unknown["label"]) == ("b/odd.png", "b", None)
    boxed = {"image": b64(png(rows[1])), "boxes": [[0, 0, 16, 16]], "label": "a"}
    [mistake] = model.evaluate([boxed], include="mistakes")["mistakes"]
    assert mistake["box"] == [0, 0, 16, 16]
