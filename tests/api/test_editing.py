"""Relabelling, forgetting, changing settings, and guards against lost or repeated changes."""
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

from harness.models import CLUSTERING_KINDS, TRAINING_KINDS, answers, taught, teach, unchanged
from harness.pictures import as_inputs, as_parts, examples, random_bits


def assert_same_answers(edited, fresh):
    """Apart from the ids of the patterns."""
    for found, expected in zip(answers(edited), answers(fresh), strict=True):
        for result in found, expected, *found["candidates"], *expected["candidates"]:
            del result["pattern_id"]
        if edited.show()["kind"] == "photo":
            for result in expected, *expected["candidates"]:
                result["score"] = approx(result["score"], abs=1e-3)
        assert found == expected


def signs_without(*labels):
    return {label: picture for label, picture in examples().items() if label not in labels}


@pytest.mark.parametrize("kind", TRAINING_KINDS)
def test_after_forgetting_it_answers_as_if_never_taught(daemon, kind):
    model = taught(daemon.api, kind)
    model.train(examples("noisy")["danger"], label="danger")
    [stop] = model.listed("patterns", label="stop")
    model.delete(f"/patterns/{stop['id']}").ok(204)
    assert model.delete("/patterns", label="danger").ok()["deleted"] == 2
    model.get(f"/patterns/{stop['id']}").fails(404, "not_found")
    fresh = taught(daemon.api, kind, signs_without("stop", "danger"))
    assert_same_answers(model, fresh)
    daemon.restart(kill=True)
    assert_same_answers(model, fresh)


@pytest.mark.parametrize("kind", TRAINING_KINDS)
def test_after_relabelling_it_answers_as_if_taught_so(api, kind):
    model = taught(api, kind)
    [stop] = model.listed("patterns", label="stop")
    assert model.patch(f"/patterns/{stop['id']}", {"label": "danger"}).ok() == {
        **stop, "label": "danger"}
    fresh = taught(api, kind, signs_without("stop"))
    teach(fresh, {"danger": examples()["stop"]})
    assert_same_answers(model, fresh)
    teach(model, {"danger": examples()["stop"]})
    assert model.listed("patterns")[-1] == {**stop, "label": "danger"}


@pytest.mark.parametrize("change", [
    {"rule": "hebb"},
    {"update": "async", "max_sweeps": 1},
    {"topology": {"type": "watts_strogatz", "k": 20, "p": 0.3, "seed": 5}},
    {"min_score": 0.9},
])
def test_after_patch_it_answers_as_if_created_so(daemon, change):
    model = taught(daemon.api)
    before = answers(model)
    shown = model.patch(body=change).ok()
    assert {name: shown[name] for name in change} == change
    expected = answers(taught(daemon.api, **change))
    assert answers(model) == expected != before
    daemon.restart(kill=True)
    assert answers(model) == expected
    model.patch(body=dict.fromkeys(change)).ok()
    assert answers(model) == before


def test_patch_keeps_what_it_does_not_name(api):
    model = api.create(input={"length": 64}, topology={"k": 8, "seed": 3}, rule="hebb")
    shown = model.patch(body={"topology": {"p": 0.5}}).ok()
    assert shown["topology"] == {"type": "newman_watts", "k": 8, "p": 0.5, "seed": 3}
    assert shown["rule"] == "hebb"


def test_a_new_vigilance_keeps_the_clusters(api):
    model = api.create(kind="art1", input={"length": 4}, vigilance=0.4)
    model.cluster([{"bits": "1000"}])
    assert model.recall([{"bits": "1100"}])[0]["cluster"] == 0
    assert model.patch(body={"vigilance": 0.7}).ok()["cluster_count"] == 1
    assert model.recall([{"bits": "1100"}])[0]["cluster"] is None


def test_patch_refuses_settings_that_cannot_hold_the_patterns(api):
    model = api.create(input={"length": 64}, rule="hebb")
    model.train(as_inputs(random_bits(1, 70, 64), range(70)))
    with unchanged(model):
        model.patch(body={"rule": "projection"}).fails(409, "model_full", "64")


def test_forgetting_the_last_pattern_empties_the_model_and_frees_no_id(daemon):
    model = daemon.api.create(input={"length": 4})
    [first] = model.train([{"bits": "0110", "label": "a"}])["patterns"]
    model.delete(f"/patterns/{first['id']}").ok(204)
    model.post("/recall", {"inputs": [{"bits": "0110"}]}).fails(409, "empty_model")
    daemon.restart(kill=True)
    assert model.train([{"bits": "0110", "label": "b"}])["patterns"][0]["id"] > first["id"]


@pytest.mark.parametrize("kind", TRAINING_KINDS)
def test_training_again_stores_nothing(daemon, kind):
    model = daemon.api.create(kind=kind)
    parts = as_parts(examples("noisy"))
    first = model.train(parts=parts + parts[:1], label_from="name")
    stored = [{**pattern, "created": False} for pattern in first["patterns"]]
    assert first["added"] == len(parts) and first["patterns"][-1] == stored[0]
    daemon.restart(kill=True)
    with unchanged(model):
        again = model.train(parts=parts + parts[:1], label_from="name")
    assert (again["patterns"], again["added"]) == (stored, 0)


@pytest.mark.parametrize("kind, method, path, body", [
    ("hamming", "POST", "/train", {"inputs": [{"bits": "0001", "label": "new"}]}),
    ("hamming", "PATCH", "", {"min_score": 0.9}),
    ("hamming", "PATCH", "/patterns/1", {"label": "new"}),
    ("hamming", "DELETE", "/patterns/1", None),
    ("hamming", "DELETE", "/patterns?label=old", None),
    ("hamming", "POST", "/rename", {"to": "guarded"}),
    ("hamming", "DELETE", "", None),
    ("art1", "POST", "/cluster", {"inputs": [{"bits": "1000"}]}),
    ("art1", "PATCH", "/clusters/0", {"label": "new"}),
    ("art1", "DELETE", "/clusters/0", None),
])
def test_if_match_guards_every_change(api, kind, method, path, body):
    model = api.create(kind=kind, input={"length": 4})
    stale = model.get().headers["ETag"]
    taught = model.post("/cluster" if kind == "art1" else "/train",
                        {"inputs": [{"bits": "1000", "label": "old"}]})
    current = taught.headers["ETag"]
    assert current == f'"{model.show()["revision"]}"' != stale
    with unchanged(model):
        model.request(method, path, body, headers={"If-Match": stale}).fails(
            412, "revision_mismatch", current.strip('"'))
    reply = model.request(method, path, body, headers={"If-Match": current})
    assert reply.status in (200, 204) and reply.headers["ETag"] != current


def test_of_racing_changes_to_one_revision_only_one_wins(api):
    model = api.create(kind="hamming")
    guard = {"If-Match": model.get().headers["ETag"]}
    with ThreadPoolExecutor(8) as pool:
        statuses = pool.map(lambda i: model.patch(body={"min_score": i / 9}, headers=guard).status,
                            range(8))
    assert sorted(statuses) == [200] + [412] * 7


def test_if_none_match(api):
    model = api.create(kind="hamming")
    cached = {"If-None-Match": model.get().headers["ETag"]}
    model.get(headers=cached).ok(304)
    model.patch(body={"min_score": 0.5}).ok()
    model.get(headers=cached).ok(200)


@pytest.mark.parametrize("kind", CLUSTERING_KINDS)
def test_a_retry_with_an_idempotency_key_learns_nothing(daemon, kind):
    model, other = daemon.api.create(kind=kind), daemon.api.create(kind=kind)
    key = {"Idempotency-Key": "frame-17"}
    parts = as_parts(examples())
    first = model.post("/cluster", parts=parts, headers=key)
    assert first.ok()["results"][0]["created"] and "Idempotent-Replayed" not in first.headers
    with unchanged(model):
        for _ in range(2):
            retry = model.post("/cluster", parts=parts, headers=key)  # with a new boundary
            assert (retry.body, retry.headers["Idempotent-Replayed"]) == (first.body, "true")
            daemon.restart(kill=True)
        model.post("/cluster", parts=parts[1:], headers=key).fails(422, "idempotency_key_reused")
    other.cluster(parts=parts[:1], headers=key)
    assert other.show()["cluster_count"] == 1


def test_racing_retries_learn_once_and_a_failure_does_not_spend_the_key(api):
    model = api.create(kind="art1", input={"length": 4})
    key = {"Idempotency-Key": "k"}
    model.post("/cluster", {"inputs": [{"bits": "1"}]}, headers=key).fails(400, "wrong_length")
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: model.cluster([{"bits": "1100"}], headers=key), range(8)))
    assert results == [results[0]] * 8
    assert model.get("/clusters/0").ok()["count"] == 1


def test_a_retry_with_if_match_gets_the_first_reply(api):
    model = api.create(kind="art1", input={"length": 4})
    headers = {"Idempotency-Key": "k", "If-Match": model.get().headers["ETag"]}
    first = model.cluster([{"bits": "1100"}], headers=headers)
    assert model.cluster([{"bits": "1100"}], headers=headers) == first
    model.post("/cluster", {"inputs": [{"bits": "1100"}]},
               headers={**headers, "Idempotency-Key": "new"}).fails(412, "revision_mismatch")


def test_an_idempotency_key_replays_a_reply_that_learned_nothing(api):
    model = api.create(kind="art1", input={"length": 4}, max_clusters=1)
    model.cluster([{"bits": "1100"}])
    [first] = model.cluster([{"bits": "0011"}], headers={"Idempotency-Key": "k"})
    model.patch(body={"max_clusters": 2}).ok()
    assert first["cluster"] is None
    assert model.cluster([{"bits": "0011"}], headers={"Idempotency-Key": "k"}) == [first]
    assert model.show()["cluster_count"] == 1
