"""Where an example came from, and taking back what one request taught."""
import pytest

from harness import zoo
from harness.models import unchanged
from harness.pictures import as_inputs, as_parts, b64, examples, random_bits, tar

CROPS = zoo.inputs("photo", 0, 5)


@pytest.fixture
def model(api):
    return api.create(kind="photo")


def teach(model, labels):
    """Teaches {number of a crop: label}, and returns the batch."""
    return model.train([{**CROPS[number], "id": number, "label": label}
                        for number, label in labels.items()])["batch"]


def labels_of(model):
    return {pattern["source"]: pattern["label"] for pattern in model.listed("patterns")}


def take_back(model, batch):
    return model.delete("/patterns", batch=batch).ok()


@pytest.mark.parametrize("kind", ["hamming", "photo"])
def test_a_pattern_keeps_its_source_box_batch_and_time(daemon, kind):
    model = daemon.api.create(kind=kind)
    first, second, third, fourth = list(examples().items())[:4]
    batches = [model.train(tar({"a/ü 1.png": first[1]}), label="a")["batch"],
               model.train(parts=as_parts(dict([second])), label="b")["batch"],
               model.train([{"image": b64(third[1]), "label": "c", "id": 7,
                             "boxes": [[1, 2, 60, 70]]},
                            {"image": b64(fourth[1]), "label": "d"}])["batch"]]
    patterns = model.listed("patterns")
    assert [(each["source"], each.get("box"), each["batch"]) for each in patterns] == [
        ("a/ü 1.png", None, batches[0]), (f"{second[0]}.png", None, batches[1]),
        (7, [1, 2, 60, 70], batches[2]), (None, None, batches[2])]
    listed = model.listed("batches", limit=2)
    assert [(each["batch"], each["count"]) for each in listed] == list(zip(batches, [1, 1, 2]))
    assert patterns[0]["taught_at"] == listed[0]["taught_at"]
    assert model.listed("patterns", source=patterns[0]["source"]) == patterns[:1]
    assert model.listed("patterns", source=7) == patterns[2:3]
    assert model.listed("patterns", source="%") == []
    assert model.listed("patterns", batch=batches[2], limit=1) == patterns[2:]
    imported = daemon.restart(kill=True).api.model("imported")
    imported.post("/import", model.export()).ok(201)
    assert model.listed("patterns") == imported.listed("patterns") == patterns


@pytest.mark.parametrize("kind", ["hopfield", "hamming"])
def test_taking_back_spares_the_older_patterns_that_a_batch_repeated(api, kind):
    model = api.create(kind=kind, input={"length": 100})
    rows = as_inputs(random_bits(1, 4, 100), "abcd")
    model.train(rows[:2])
    before = model.listed("patterns"), model.listed("batches"), model.recall(rows)
    reply = model.train(rows[1:])
    assert [pattern["created"] for pattern in reply["patterns"]] == [False, True, True]
    assert take_back(model, reply["batch"])["deleted"] == 2
    assert (model.listed("patterns"), model.listed("batches"), model.recall(rows)) == before
    with unchanged(model):
        assert take_back(model, reply["batch"])["deleted"] == 0
        model.delete("/patterns", batch=1, label="a").fails(400, "invalid_parameter", "whole")


def test_the_last_teaching_wins_and_pixels_go_back_to_their_label(model):
    def recalled():
        return model.recall(CROPS[:1])[0]["label"]

    teach(model, {0: "stop", 1: "other"})
    oops = teach(model, {0: "oops"})
    assert recalled() == "oops"
    mended = teach(model, {0: "stop"})
    assert recalled() == "stop" and model.show()["pattern_count"] == 2
    take_back(model, mended)
    assert recalled() == "oops"
    take_back(model, oops)
    assert recalled() == "stop"


def test_a_label_that_was_mended_since_stays(model):
    teach(model, {0: "stop", 1: "yield"})
    oops = teach(model, {0: "oops", 1: "oops"})
    model.patch("/patterns/1", {"label": "mended"}).ok()
    model.patch("/patterns", {"label": "give-way"}, label="yield").ok()
    take_back(model, oops)
    assert labels_of(model) == {0: "mended", 1: "give-way"}
