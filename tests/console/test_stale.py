"""A page that is out of date changes nothing, and one that only seems so is not stopped."""
import shlex

import numpy as np
import pytest

from harness.pictures import as_parts, encode, examples, tar
from harness.watch import write_lock

# Keeps the lists from being read again, as a slow network would, until the next change is sent.
HOLD_BACK_READS = """
const {open, send} = XMLHttpRequest.prototype;
let changes = 0;
XMLHttpRequest.prototype.open = function (method, url) {
    changes += method !== "GET";
    this.isHeld = method === "GET" && !url.includes("/jobs/") && changes === 1;
    open.call(this, method, url);
};
XMLHttpRequest.prototype.send = function (body) { if (!this.isHeld) send.call(this, body); };
"""


def is_refused_as_stale(page):
    page.sees("[role=alert]", "has changed since this page showed it")
    assert all("status of 412" in message for message in page.logged())


def follow(page, address, clicks):
    page.open(address)
    page.settle()
    for text in clicks:
        page.click(text)
        page.count(".working:not([hidden])", 0)


def replace(page, name, kind, labels):
    """Renames another model, taught the example signs under these labels, into `name`."""
    other = page.api.create(kind=kind)
    for label, picture in zip(labels, examples().values()):
        other.train(picture, label=label)
    other.post("/rename", {"to": name, "replace": True}).ok()
    return page.api.model(name).show()


def test_settings_do_not_undo_another_change(page, signs):
    page.open("models/signs/settings")
    page.settle()
    signs.patch(body={"max_sweeps": 7}).ok()
    page.click("Save")
    is_refused_as_stale(page)
    assert signs.show()["max_sweeps"] == 7

    page.click("Reload")
    page.sees("textarea", '"max_sweeps": 7')
    for sweeps in (8, 7):
        page.type("As JSON", f'{{"rule": "projection", "max_sweeps": {sweeps}}}')
        assert {f'If-Match: "{signs.show()["revision"]}"',
                f'{{"max_sweeps":{sweeps}}}'} <= set(shlex.split(page.curl()))
        page.click("Save")
        page.until(lambda: signs.show()["max_sweeps"] == sweeps)
        page.settle()


@pytest.mark.parametrize("kind", ["hamming", "photo"])
@pytest.mark.parametrize("address, clicks", [
    ("models/m/teach", ["danger#2", "Relabel"]),
    ("models/m/teach", ["danger#2", "Forget…", "Forget"]),
    ("models/m/teach", ["danger1", "Forget all…", "Forget"]),
    ("", ["Delete", "Delete"]),
], ids=["relabel", "forget", "label", "model"])
def test_a_model_that_took_over_the_name_is_left_alone(page, kind, address, clicks):
    labels = list(examples())
    replace(page, "m", kind, labels)
    follow(page, address, clicks[:-1])
    newcomer = replace(page, "m", kind, labels[::-1] if kind == "photo" else labels)
    page.click(clicks[-1], "dialog button")
    is_refused_as_stale(page)
    assert page.api.model("m").show() == newcomer


def test_a_cluster_keeps_the_name_that_someone_else_gave_it(page):
    model = page.api.create("m", kind="art1")
    model.cluster(examples()["stop"])
    page.open("models/m")
    page.click(None, ".tile")
    model.patch("/clusters/0", {"label": "theirs"}).ok()
    page.click("Save name")
    is_refused_as_stale(page)
    page.click("Drop…")
    page.click("Drop")
    is_refused_as_stale(page)
    page.click("Reload")
    page.sees(".tile", "theirs")


@pytest.mark.parametrize("first", [
    ["stop#2", "Forget…", "Forget"], ["Use the example signs", "Teach"],
], ids=["forget", "teach"])
def test_the_pages_own_change_does_not_stop_the_next(page, first):
    model = page.api.create("m", kind="hamming")
    model.train(parts=as_parts({name: examples()[name] for name in ("danger", "stop")}))
    page.open("models/m/teach")
    page.settle()
    page.script(HOLD_BACK_READS)
    for text in first:
        page.click(text, "button")
    page.until(lambda: model.show()["pattern_count"] != 2)
    page.count("dialog, form .working:not([hidden])", 0)
    page.click("danger#1")
    page.type("Label", "beware")
    page.click("Relabel")
    page.sees(".tile", "beware")
    page.was_refused(412)


@pytest.mark.parametrize("address, clicks", [
    ("models/m/teach", ["0#1", "Forget…", "Forget"]),
    ("models/m/teach", ["026", "Forget all…", "Forget"]),
    ("models/m/settings", ["Save"]),
    ("", ["Delete", "Delete"]),
], ids=["forget", "label", "settings", "model"])
def test_a_refit_stops_nothing(page, address, clicks):
    crops = np.random.default_rng(1).integers(0, 256, (104, 16, 16, 3))
    model = page.api.create("m", kind="photo")
    model.train(tar({f"{i % 4}/{i}.ppm": encode(crop, "PPM") for i, crop in enumerate(crops)}))

    def shows_it_before_the_refit():
        model.patch("/patterns/2", {"label": f"at {model.show()['revision']}"}).ok()
        with write_lock(page.daemon):  # so that the refit cannot commit
            follow(page, address, clicks[:-1])
            return model.show()["refit_pending"]

    page.until(shows_it_before_the_refit)
    page.until(lambda: not model.show()["refit_pending"])
    page.click(clicks[-1], "button")
    page.until(lambda: page.all(".success") or len(clicks) > 1 and not page.texts("dialog"))
    assert all("status of 412" in message for message in page.logged())
