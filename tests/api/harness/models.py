"""Small taught models of every kind, and ways to tell whether two models are the same."""
import base64
import contextlib
import hashlib
import json

import numpy as np

from harness.pictures import as_parts, examples
from harness.watch import wait_until

TRAINING_KINDS = ("hopfield", "hamming", "photo")
CLUSTERING_KINDS = ("art1", "art2")
KINDS = TRAINING_KINDS + CLUSTERING_KINDS


def teach(model, pictures):
    """Trains or clusters {label: PNG}, whichever the model's kind does.

    On `photo` they are crops, since drawings would leave a detector to be fitted.
    """
    kind = model.show()["kind"]
    if kind in CLUSTERING_KINDS:
        model.cluster(parts=as_parts(pictures))
    else:
        as_crops = {"drawing": "false"} if kind == "photo" else {}
        model.train(parts=as_parts(pictures), label_from="name", **as_crops)
    return model


def taught(api, kind="hopfield", pictures=None, **settings):
    """A new model that has learned `pictures`, by default the example signs."""
    return teach(api.create(kind=kind, **settings), pictures or examples())


def answers(model):
    """All that the model says of the example signs, clean and noisy."""
    parts = as_parts(examples()) + as_parts(examples("noisy"))
    return model.recall(parts=parts, include="image", check=False)


@contextlib.contextmanager
def unchanged(model):
    """Asserts that the model is afterwards as it was, in memory and on disk."""
    before = model.show(), model.export()
    yield
    assert (model.show(), model.export()) == before


def seal(lines):
    """An export of these objects, with the checksum that ends it."""
    text = "".join(json.dumps(line) + "\n" for line in lines).encode()
    return text + json.dumps({"sha256": hashlib.sha256(text).hexdigest()}).encode() + b"\n"


def export_of_words(kind, words, **settings):
    """An export of a model of 64-bit patterns or prototypes: the quick way to a large one."""
    header = {"format": "engram-model", "version": 1, "next_id": len(words) + 1,
              "settings": {"kind": kind, "input": {"length": 64}, **settings}}
    entries = ({"id": i, "label": f"w{i % 100}", "count": 1,
                "data": base64.b64encode(word).decode()}
               for i, word in enumerate(np.asarray(words, "<u8"), 1))
    return seal([header, *entries])


def timeless(export):
    """The lines of an export, less what depends on when it was taught: batches go by their rank."""
    lines = [json.loads(line) for line in export.splitlines()[:-1]]
    batches = [line for line in lines if line.get("table") == "batches"]
    ranks = {batch["id"]: rank for rank, batch in enumerate(batches)}
    return [{**line, "batch": ranks.get(line.get("batch"))}
            for line in lines if line.get("table") != "batches"]


def settled(model):
    """Waits until no refit is pending."""
    wait_until(lambda: not model.show().get("refit_pending"))
    return model
