"""Creating, listing, showing and deleting models, and paging."""
import re
from functools import partial

import pytest

from harness.client import unique_name
from harness.models import KINDS, answers, taught, unchanged
from harness.pictures import as_inputs, random_bits

STATE = ("name", "pattern_count", "cluster_count", "stable", "calibrated_min_score",
         "refit_pending", "revision")


def test_put_creates_once_and_then_compares(api):
    model = api.model(unique_name())
    created = model.put()
    assert created.headers["Location"] == model.path
    assert created.ok(201) == model.show() == {
        "name": model.name, "kind": "hopfield", "pattern_count": 0, "stable": 0,
        "input": {"width": 50, "height": 50, "threshold": "otsu"},
        "topology": {"type": "newman_watts", "k": "auto", "p": 1, "seed": 1},
        "rule": "projection", "update": "sync", "max_sweeps": 100, "min_score": "auto",
        "align": "auto", "revision": created.json["revision"]}
    model.train(as_inputs(random_bits(1, 1, 2500), "a"))
    with unchanged(model):
        assert model.put().ok(200)["pattern_count"] == 1
        model.put(body={"kind": "hopfield", "max_sweeps": 100.0}).ok(200)
        model.put(body={"rule": "hebb"}).fails(409, "model_exists", "PATCH")
        model.put(body={"kind": "hamming"}).fails(409, "model_exists")


@pytest.mark.parametrize("kind", KINDS)
def test_the_settings_that_are_shown_can_be_sent_back(api, kind):
    model = api.create(kind=kind)
    settings = {name: value for name, value in model.show().items() if name not in STATE}
    with unchanged(model):
        model.put(body=settings).ok(200)
        model.patch(body=settings).ok(200)


@pytest.mark.parametrize("kind", KINDS)
def test_the_facts_that_are_shown_are_named_if_sent_back(api, kind):
    model = api.create(kind=kind)
    shown = model.show()
    with unchanged(model):
        for send in model.put, model.patch:
            message = send(body=shown).fails(400, "invalid_setting", "fact", "not a setting")
            left_out = re.findall(r'"(\w+)"', message.partition("leave out")[2])
            send(body={name: shown[name] for name in shown if name not in left_out}).ok(200)


def test_a_setting_is_shown_as_it_was_written(api):
    model = api.create(kind="art2", input={"length": 5})
    assert model.show()["alpha"] == 0.5 / 5 ** 0.5, "a long number beside it keeps every digit"
    for reply in model.patch(body={"learning_rate": 0.3}), model.get():
        assert '"learning_rate":0.3,' in reply.text


def test_null_stands_for_a_default(api):
    model = api.create(kind=None, input=None, topology={"k": None}, rule=None)
    model.put().ok(200)
    model.patch(body={"kind": None}).ok()
    assert model.post("/rename", {"to": unique_name(), "replace": None}).ok()["kind"] == "hopfield"


@pytest.mark.parametrize("kind", KINDS)
def test_a_deleted_model_leaves_nothing_behind(daemon, kind):
    model = taught(daemon.api, kind)
    model.delete().ok(204)
    model.delete().fails(404, "model_not_found")
    daemon.restart(kill=True)
    assert daemon.api.get("/v1/models").ok() == {"models": [], "next_cursor": None}
    model.put(body={"kind": kind}).ok(201)
    assert model.export().count(b"\n") == 2


@pytest.mark.parametrize("name", ["7", "A.b_c-9", "x" * 64, "train"])
def test_good_names(api, name):
    assert api.create(name).show()["name"] == name


@pytest.mark.parametrize("name", ["x" * 65, ".x", "-x", "a%20b", "a%2Fb", "%C3%A9", "a%0A"])
def test_bad_names(api, name):
    api.model(name).put().fails(400, "invalid_name", "letter")


def test_revisions_never_repeat(daemon):
    first, second = daemon.api.create(input={"length": 2}), daemon.api.create()
    revisions = [first.show()["revision"], second.show()["revision"],
                 first.train([{"bits": "01", "label": "a"}])["revision"]]
    first.delete().ok(204)
    second.delete().ok(204)
    daemon.restart(kill=True)
    revisions.append(first.put().ok(201)["revision"])
    assert revisions == sorted(set(revisions))


@pytest.mark.parametrize("kind", KINDS)
def test_recall_changes_nothing(api, kind):
    model = taught(api, kind)
    with unchanged(model):
        assert answers(model) == answers(model)


def test_after_kill_9_every_change_is_there_and_every_answer_the_same(daemon):
    models = [taught(daemon.api, kind) for kind in KINDS]
    for model in models:
        entries = "/clusters" if "cluster_count" in model.show() else "/patterns"
        model.patch(f"{entries}/1", {"label": "renamed"}).ok()
        model.delete(f"{entries}/2").ok(204)
    before = [(model.show(), model.export(), answers(model)) for model in models]
    daemon.restart(kill=True)
    assert [(model.show(), model.export(), answers(model)) for model in models] == before


def pages(get, what, **query):
    """The length of each page, and all their items."""
    lengths, items = [], []
    while True:
        page = get(**query).ok()
        lengths.append(len(page[what]))
        items += page[what]
        if page["next_cursor"] is None:
            return lengths, items
        assert re.fullmatch(r"[\w-]+", page["next_cursor"], re.ASCII)
        query["cursor"] = page["next_cursor"]


def test_models_come_in_pages_in_the_order_of_their_creation(daemon):
    for name in "caebd":
        daemon.api.create(name, kind="hamming")
    lengths, models = pages(partial(daemon.api.get, "/v1/models"), "models", limit=2)
    assert (lengths, [model["name"] for model in models]) == ([2, 2, 1], list("caebd"))
    assert models[0] == daemon.api.model("c").show()


def test_patterns_and_labels_come_in_pages(api):
    model = api.create(kind="hamming", input={"length": 64})
    stored = model.train(as_inputs(random_bits(1, 120, 64), ["x", "y", "z"] * 40))["patterns"]
    origin = {"source": None, "batch": 1, "taught_at": model.listed("batches")[0]["taught_at"]}
    stored = [{"id": each["id"], "label": each["label"], **origin} for each in stored]

    def listing(what, **query):
        return pages(partial(model.get, f"/{what}"), what, **query)

    assert listing("patterns") == ([100, 20], stored)
    assert listing("patterns", label="y", limit=20) == ([20, 20], stored[1::3])
    assert listing("patterns", label="nobody") == ([0], [])
    assert listing("labels", limit=2) == ([2, 1], [
        {"label": pattern["label"], "count": 40, "first_id": pattern["id"],
         "pattern_id": pattern["id"]}
        for pattern in stored[:3]])


def test_a_cursor_outlives_the_entry_that_it_points_to(api):
    model = api.create(kind="art1", input={"length": 4})
    model.cluster([{"bits": bits} for bits in ("1000", "0100", "0010", "0001")])
    cursor = model.get("/clusters", limit=2).ok()["next_cursor"]
    model.delete("/clusters/0").ok(204)
    model.delete("/clusters/2").ok(204)
    assert model.get("/clusters", cursor=cursor).ok() == {
        "clusters": [{"id": 3, "label": None, "count": 1}], "next_cursor": None}
