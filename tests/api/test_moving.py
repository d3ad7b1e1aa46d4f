"""Export, import and rename."""
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.client import unique_name
from harness.models import (CLUSTERING_KINDS, KINDS, answers, seal, taught, teach, timeless,
                            unchanged)
from harness.pictures import examples


@pytest.mark.parametrize("kind, settings", [
    *((kind, {}) for kind in KINDS),
    ("hopfield", {"rule": "hebb", "update": "async", "topology": {"k": 30, "p": 1 / 3, "seed": 9},
                  "input": {"width": 21, "height": 33, "threshold": 99}}),
])
def test_an_import_answers_and_learns_as_the_original(api, daemon, kind, settings):
    original = taught(api, kind, **settings)
    entries = "clusters" if kind in CLUSTERING_KINDS else "patterns"
    first, *_, last = original.listed(entries)
    original.patch(f"/{entries}/{first['id']}", {"label": 'Höhe "3,5 m" \\ 止まれ'}).ok()
    original.delete(f"/{entries}/{last['id']}").ok(204)

    copy = daemon.api.model("copy")
    shown = copy.post("/import", original.export()).ok(201)
    assert shown == {**original.show(), "name": "copy", "revision": shown["revision"]}
    assert answers(copy) == answers(original)
    daemon.restart(kill=True)
    assert answers(copy) == answers(original)
    assert copy.export() == original.export()
    assert timeless(teach(copy, examples("noisy")).export()) == timeless(
        teach(original, examples("noisy")).export())


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_model_moves_too(api, kind):
    export = api.create(kind=kind).export()
    copy = api.model(unique_name())
    copy.post("/import", export).ok(201)
    assert copy.export() == export


@pytest.fixture(scope="module")
def export(api):
    model = api.create(kind="hamming", input={"length": 6})
    model.train([{"bits": "110000", "label": "a"}, {"bits": "000011", "label": "b"}])
    return model.export()


@pytest.mark.parametrize("save", [
    lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: b"\xef\xbb\xbf" + text,
    lambda text: text.rstrip(),
    lambda text: text + b"\n \n",
], ids=["CRLF", "BOM", "no last newline", "blank lines"])
def test_an_export_survives_an_editor(api, export, save):
    copy = api.model(unique_name())
    copy.post("/import", save(export)).ok(201)
    assert copy.export() == export


def resealed(line, **changes):
    def damage(export):
        lines = list(map(json.loads, export.splitlines()[:-1]))
        lines[line].update(changes)
        return seal(lines)
    return damage


@pytest.mark.parametrize("damage, cause", [
    (lambda text: b"", "not a file from"),
    (lambda text: examples()["stop"], "not a file from"),
    (lambda text: text.replace(b"\n", b""), "--data-binary"),
    (lambda text: text.replace(b'"b"', b'"c"'), "checksum"),
    (lambda text: b"".join(text.splitlines(True)[:-1]), "cut short"),
    (lambda text: text + text, "follows the checksum"),
    (resealed(0, version=999), "upgrade"),
    (resealed(0, next_id=1), "next_id"),
    (resealed(0, settings={"kind": "perceptron"}), "unknown kind"),
    (resealed(1, data="AAAA"), "line 2"),
    (resealed(1, data="/wAAAAAAAAA="), "does not fit"),
    (resealed(1, label="a\nb"), "control"),
    (resealed(2, id=1), "order"),
    (resealed(2, data="AwAAAAAAAAA="), "same bits"),
])
def test_a_damaged_export_is_refused_with_its_cause(api, export, damage, cause):
    copy = api.model(unique_name())
    copy.post("/import", damage(export)).fails(400, "invalid_export", cause)
    copy.get().fails(404, "model_not_found")


def test_an_export_cut_anywhere_is_refused(api, export):
    copy = api.model(unique_name())
    for size in range(len(export) - 1):
        copy.post("/import", export[:size], check=False).fails(400, "invalid_export")
    copy.get().fails(404, "model_not_found")


def test_import_never_replaces_a_model(api, export):
    model = api.create()
    with unchanged(model):
        model.post("/import", export).fails(409, "model_exists", "another name")


def test_rename_moves_a_model_and_replaces_one_only_if_told(daemon):
    old, new = taught(daemon.api, "art1"), taught(daemon.api, "hamming")
    expected = answers(new)
    with unchanged(old), unchanged(new):
        new.post("/rename", {"to": old.name}).fails(409, "model_exists", '"replace": true')
    assert new.post("/rename", {"to": new.name, "replace": True}).ok()["pattern_count"] == 12
    assert new.post("/rename", {"to": old.name, "replace": True}).ok() == old.show()
    for _ in range(2):
        new.get().fails(404, "model_not_found")
        assert answers(old) == expected
        daemon.restart(kill=True)


def test_an_id_follows_its_model_and_is_never_given_again(daemon):
    def ids():
        return {each["name"]: each["id"]
                for each in daemon.api.get("/v1/models", include="id").ok()["models"]}

    first = daemon.api.create("first")
    first.post("/copy", {"to": "copy"}).ok(201)
    before = ids()
    first.post("/rename", {"to": "moved"}).ok()
    daemon.api.model("copy").delete().ok(204)
    again = daemon.restart(kill=True).api.create("copy").get(include="id").ok()["id"]
    assert ids() == {"moved": before["first"], "copy": again}
    assert len({again, *before.values()}) == 3


def test_no_recall_fails_while_retrained_models_are_swapped_in(api):
    def version(number):
        model = api.create(input={"length": 8})
        model.train([{"bits": "11110000", "label": str(number)}])
        return model

    def keep_asking():
        seen = []
        while True:
            is_last = finished.is_set()
            seen.append(int(live.recall([{"bits": "11110000"}], check=False)[0]["label"]))
            if is_last:
                return seen

    live, finished = version(0), threading.Event()
    with ThreadPoolExecutor(2) as pool:
        askers = [pool.submit(keep_asking) for _ in range(2)]
        try:
            for number in range(1, 16):
                version(number).post("/rename", {"to": live.name, "replace": True}).ok()
        finally:
            finished.set()
    for asker in askers:
        assert asker.result() == sorted(asker.result()) and asker.result()[-1] == 15
