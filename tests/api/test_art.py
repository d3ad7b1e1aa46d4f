"""The `art1` and `art2` kinds."""
import numpy as np
import pytest
from pytest import approx

from harness import reference
from harness.models import unchanged
from harness.pictures import as_inputs, decode, encode, flip, ink, random_bits, to_text

WORKED = [{"bits": bits} for bits in ("1100", "0001", "1000", "0011")]


def clusters_of(results):
    return [result["cluster"] for result in results]


def vectors(rows):
    return [{"vector": list(row)} for row in rows]


def art1(api, length=4, **settings):
    return api.create(kind="art1", input={"length": length}, **settings)


@pytest.mark.parametrize("vigilance, clusters, prototypes", [
    (0.4, [0, 1, 0, 1], [("1000", 2), ("0001", 2)]),
    (0.7, [0, 1, 0, 2], [("1000", 2), ("0001", 1), ("0011", 1)]),
])
def test_the_worked_examples(api, vigilance, clusters, prototypes):
    model = art1(api, vigilance=vigilance)
    results = model.cluster(WORKED)
    assert clusters_of(results) == clusters
    assert [result["created"] for result in results] == [True, True, False, vigilance == 0.7]
    assert [(c["bits"], c["count"]) for c in model.listed("clusters", include="bits")] == prototypes


def test_three_of_ten_fails_a_vigilance_of_three_tenths(api):
    model = art1(api, 10, vigilance=0.3)
    model.cluster([{"bits": "1110000000"}])
    failed, passed = model.recall([{"bits": "1111111111"}, {"bits": "1111111110"}])
    assert (failed["cluster"], failed["reason"], failed["score"]) == (None, "no_resonance", 0.3)
    assert passed["cluster"] == 0


def test_minus_one_is_read_as_zero(api):
    model = art1(api)
    model.cluster([{"vector": [1, -1, -1, 1]}])
    assert model.get("/clusters/0").ok()["bits"] == "1001"


@pytest.mark.parametrize("length, settings", [
    (9, {"vigilance": 0.5}),
    (70, {"vigilance": 0}),
    (131, {"vigilance": 0.6, "max_clusters": 8}),
    (600, {"vigilance": 0.45}),
])
def test_art1_equals_numpy_across_a_restart(daemon, length, settings):
    rng = np.random.default_rng(length)
    sources = random_bits(length, 10, length, density=0.4)
    inputs = [x for x in (flip(rng.choice(sources), 0.1, rng) for _ in range(120)) if x.any()]
    model, expected = art1(daemon.api, length, **settings), reference.Art1(**settings)

    def compare(results, rows, learn):
        for result, row in zip(results, rows, strict=True):
            cluster, tried = expected.present(row, learn)
            assert result["cluster"] == cluster
            assert [(bid["cluster"], bid["bid"]) for bid in result["trace"]["bids"]] == [
                (node, approx(bid)) for node, bid in tried]

    for rows in inputs[:50], inputs[50:100]:
        compare(model.cluster(as_inputs(rows), include="trace", check=False), rows, learn=True)
        daemon.restart(kill=True)
    with unchanged(model):
        compare(model.recall(as_inputs(inputs[100:]), include="trace"), inputs[100:], learn=False)
    assert [cluster["bits"] for cluster in model.listed("clusters", include="bits")] == [
        to_text(prototype) for prototype in expected.prototypes]


@pytest.mark.parametrize("length, settings", [
    (4, {}),
    (5, {"vigilance": 0, "alpha": 0.44, "learning_rate": 1}),
    (33, {"vigilance": 0.9, "theta": 0.12, "learning_rate": 0.5}),
    (130, {"vigilance": 0.95, "max_clusters": 4, "learning_rate": 0}),
])
def test_art2_equals_numpy_across_a_restart(daemon, length, settings):
    rng = np.random.default_rng(length)
    sources = rng.random((6, length)) ** 3
    inputs = [(rng.choice(sources) + 0.15 * rng.random(length)) * rng.uniform(0.1, 50)
              for _ in range(120)]
    model = daemon.api.create(kind="art2", input={"length": length}, **settings)
    shown = model.show()
    expected = reference.Art2(*(shown[name] for name in (
        "vigilance", "learning_rate", "alpha", "theta", "max_clusters")))

    for rows in inputs[:50], inputs[50:100]:
        assert clusters_of(model.cluster(vectors(rows))) == [expected.present(x) for x in rows]
        daemon.restart(kill=True)
    with unchanged(model):
        assert clusters_of(model.recall(vectors(inputs[100:]))) == [
            expected.present(x, learn=False) for x in inputs[100:]]
    prototypes = [c["vector"] for c in model.listed("clusters", include="vector", check=False)]
    assert 1 < len(prototypes) < 100
    assert np.allclose(prototypes, expected.prototypes, rtol=0, atol=1e-12)


def test_art2_takes_the_darkness_of_a_picture(api):
    grey = np.array([[255, 0, 204], [51, 102, 255]])
    model = api.create(kind="art2", input={"width": 3, "height": 2})
    model.cluster(encode(grey))
    darkness = 255.0 - grey.ravel()
    assert model.get("/clusters/0").ok()["vector"] == approx(darkness / np.linalg.norm(darkness))
    assert np.array_equal(decode(model.get("/clusters/0", headers={"Accept": "image/png"}).ok()),
                          grey)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_art2_ignores_scale_however_extreme(api, scale):
    model = api.create(kind="art2", input={"length": 2})
    assert clusters_of(model.cluster(vectors([(3 * scale, 4 * scale), (3, 4)]))) == [0, 0]
    assert model.get("/clusters/0").ok()["vector"] == approx([0.6, 0.8])


def test_the_art1_trace_shows_bids_resets_and_the_final_match(api):
    model = art1(api, 6, vigilance=0.6)
    model.cluster([{"bits": "100000"}, {"bits": "011111"}])
    [result] = model.cluster([{"bits": "111100"}], include="trace")
    assert result["trace"]["bids"] == [
        {"cluster": 0, "bid": approx(1 / 1.5), "match": 0.25, "outcome": "reset"},
        {"cluster": None, "bid": approx(4 / 7), "match": 1, "outcome": "created"}]
    model.delete("/clusters/2").ok(204)
    [result] = model.recall([{"bits": "111100"}], include="trace")
    assert result["trace"]["bids"][1:] == [
        {"cluster": 1, "bid": approx(3 / 5.5), "match": 0.75, "outcome": "resonance"}]


def test_the_art2_trace_shows_bids_resets_and_the_final_match(api):
    model = api.create(kind="art2", input={"length": 2}, vigilance=0.9, alpha=0.1)
    results = model.cluster(vectors([(1, 0), (3, 4), (4, 3)]), include="trace")
    assert [[(bid["cluster"], bid["bid"], bid["outcome"]) for bid in result["trace"]["bids"]]
            for result in results] == [
        [(None, approx(0.1), "created")],
        [(0, approx(0.6), "reset"), (None, approx(0.14), "created")],
        [(1, approx(0.96), "resonance")]]


@pytest.mark.parametrize("kind", ["art1", "art2"])
def test_max_clusters_never_overwrites_one(api, kind):
    model = api.create(kind=kind, input={"length": 4}, max_clusters=2)
    model.cluster([{"bits": "1000"}, {"bits": "0100"}])
    with unchanged(model):
        [result] = model.cluster([{"bits": "0011"}])
    assert (result["cluster"], result["reason"]) == (None, "max_clusters")
    model.patch(body={"max_clusters": 1}).fails(409, "model_full")
    model.patch(body={"max_clusters": 3}).ok()
    assert clusters_of(model.cluster([{"bits": "0011"}, {"bits": "1000"}])) == [2, 0]


@pytest.mark.parametrize("kind", ["art1", "art2"])
def test_clusters_are_named_and_dropped_and_ids_not_reused(daemon, kind):
    model = daemon.api.create(kind=kind, input={"length": 3})
    inputs = as_inputs(np.eye(3))
    model.cluster(inputs)
    assert model.patch("/clusters/1", {"label": "mid"}).ok() == {"id": 1, "label": "mid",
                                                                 "count": 1}
    model.delete("/clusters/0").ok(204)
    model.delete("/clusters/2").ok(204)
    daemon.restart(kill=True)
    model.get("/clusters/0").fails(404, "not_found")
    assert [(r["cluster"], r["label"]) for r in model.cluster(inputs)] == [
        (3, None), (1, "mid"), (4, None)]
    assert model.listed("clusters", label="mid") == [{"id": 1, "label": "mid", "count": 2}]
    assert model.patch("/clusters/1", {"label": None}).ok()["label"] is None


def test_a_prototype_is_drawn_as_png(api):
    model = api.create(kind="art1", input={"width": 3, "height": 2})
    model.cluster([{"bits": "110 001"}])
    as_png = {"Accept": "image/png"}
    assert to_text(ink(model.get("/clusters/0", headers=as_png).ok())) == "110001"
    assert to_text(ink(model.post("/recall", {"inputs": [{"bits": "110000"}]},
                                  headers=as_png).ok())) == "110001"
