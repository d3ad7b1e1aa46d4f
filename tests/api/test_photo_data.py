"""The photo kind on a sample of GTSRB, at its defaults, by the trials of `make bench-signs`.

Each bound marks where the kind would stop being useful, or where a mechanism would be broken. The
figures themselves are for the benchmark to report.
"""
import importlib
from pathlib import Path

import pytest

pytestmark = pytest.mark.data


@pytest.fixture(scope="module")
def naming():
    """Imported late, as it needs OpenCV, which the other tests do not."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[1] / "bench")
        return importlib.import_module("naming")


@pytest.fixture(scope="module")
def trials(naming, api, data):
    def create():
        model = api.create(kind="photo")
        return lambda path, body: model.post(path, body, check=False).ok()

    return naming.Trials(create, *(
        naming.labelled(naming.read_sample(data / f"gtsrb-sample/{part}.tar"))
        for part in ("train", "test")))


@pytest.fixture(scope="module")
def plain(naming, trials):
    return naming.scores(trials.whole, trials.test)


@pytest.fixture(scope="module")
def drawings(naming, data):
    return naming.read_drawings(data / "drawings/gtsrb")


def assert_useful(scores):
    assert scores["right"] >= 0.85 and scores["wrong"] <= 0.005


def test_crops_name_signs(plain):
    assert_useful(plain)


def test_drawings_do_nearly_as_well_as_crops(naming, trials, plain, drawings):
    scores = naming.scores(trials.taught(drawings), trials.test)
    assert_useful(scores)
    assert scores["top-1"] >= plain["top-1"] - 0.02


def test_a_whole_catalogue_names_signs_and_itself(naming, trials, drawings, data):
    catalogue = drawings + naming.read_drawings(data / "drawings/more")
    model = trials.taught(catalogue)
    assert_useful(naming.scores(model, trials.test))
    assert naming.scores(model, catalogue)["right"] == 1


def test_most_untaught_signs_are_unknown_and_fall_into_pure_groups(trials):
    scores = trials.fold(1)
    assert scores["untaught unknown"] >= 0.75 and scores["taught right"] >= 0.85
    assert scores["purity"] >= 0.9 and scores["Rand index"] >= 0.5


@pytest.mark.parametrize("label", ["stop", "no-entry"])
def test_a_model_of_one_label_gives_it_to_no_other_sign(trials, label):
    scores = trials.one_label(label)
    assert scores["right"] >= 0.85 and scores["others named"] <= 0.02


def test_street_clutter_is_unknown_and_negatives_help(trials, plain, data):
    """Some of the blobs are signs that have no box."""
    scores = trials.streets(data / "gtsdb", "val", slice(None))
    assert scores["named after negatives"] < scores["named"] <= 0.005
    assert scores["signs right after"] >= plain["right"] - 0.01


def test_five_examples_a_label_are_enough(trials):
    scores = trials.few(5, 0)
    assert scores["right"] >= 0.75 and scores["wrong"] <= 0.01


def test_a_large_label_does_not_swallow_rare_ones(naming, trials):
    beside = {large: naming.means(trials.rare(large, 5, seed) for seed in range(3))["top-1"]
              for large in (5, 225)}
    assert beside[225] >= beside[5] - 0.1


@pytest.mark.parametrize("damage", ["30% salt and pepper", "grey", "interlaced by 3 pixels",
                                    "turned by 30°"])
def test_damage_is_seen_through(trials, plain, damage):
    assert trials.damaged(damage)["top-1"] >= plain["top-1"] - 0.1


def test_wrong_labels_cost_little_and_audit_finds_them(trials, plain):
    scores = trials.mislabelled()
    assert scores["top-1"] >= plain["top-1"] - 0.005
    assert scores["found"] >= 0.8 and scores["mended"] >= 0.8
