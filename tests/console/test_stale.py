"""A page that is out of date changes nothing, and one that only seems so is not stopped."""
import shlex

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from harness.pictures import as_parts, encode, examples, tar
from harness.watch import write_lock


def is_refused_as_stale(page):
    page.sees("[role=alert]", "has changed since this page showed it")
    assert all("status of 412" in message for message in page.logged())


def follow(page, address, clicks):
    page.open(address)
    page.settle()
    for text in clicks:
        page.click(text)
        page.count(".working:not([hidden])", 0)
        if text.endswith("…"):
            page.count("dialog", 1)


def replace(page, name):
    """Renames into `name` another model that looks just the same."""
    other = page.api.create(kind="photo")
    other.train(parts=as_parts(examples()), label_from="name", drawing=False)
    page.until(lambda: not other.show()["refit_pending"])
    other.post("/rename", {"to": name, "replace": True}).ok()
    return page.api.model(name).show()


def test_settings_do_not_undo_another_change(page, signs):
    page.open("models/signs/settings")
    page.type("topology.seed", "5")
    signs.patch(body={"max_sweeps": 7}).ok()
    page.click("Save")
    is_refused_as_stale(page)
    assert signs.show()["topology"]["seed"] == 1

    page.until(lambda: page.value("max_sweeps") == "7")
    assert {f'If-Match: "{signs.show()["revision"]}"',
            '{"topology":{"seed":5}}'} <= set(shlex.split(page.curl()))
    page.click("Save")
    page.sees(".success", "Saved")
    assert (signs.show()["max_sweeps"], signs.show()["topology"]["seed"]) == (7, 5)


@pytest.mark.parametrize("address, clicks", [
    ("models/m/teach", ["danger#2", "Relabel"]),
    ("models/m/teach", ["danger#2", "Forget…", "Forget"]),
    ("models/m/teach", ["danger1", "Forget all…", "Forget"]),
    ("", ["Delete", "Delete"]),
    ("", ["Rename", "Rename"]),
], ids=["relabel", "forget", "label", "model", "rename"])
def test_a_model_that_took_over_the_name_is_left_alone(page, address, clicks):
    replace(page, "m")
    follow(page, address, clicks[:-1])
    newcomer = replace(page, "m")
    page.click(clicks[-1], "dialog button")
    is_refused_as_stale(page)
    assert page.api.model("m").show() == newcomer


def test_a_new_model_of_an_old_name_gets_a_fresh_page(page, signs):
    page.open("models/signs/teach")
    page.count(".tile", 12)
    page.click("Use the example signs")
    page.sees(".preview", "12 known already")
    page.tab("Settings")
    page.type("max_sweeps", "7")
    page.click("Delete")
    page.click("Delete", "dialog button")
    page.click("New model")
    page.type("Name", "signs" + Keys.ENTER)
    page.sees(".empty", "No patterns here")
    assert page.texts(".preview, .chips, .tile") == [] and not page.warns_on_leaving()
    page.tab("Settings")
    assert page.value("max_sweeps") == "100"


def test_an_error_stays_with_its_model(page, signs):
    follow(page, "models/signs/teach", ["stop#12", "Forget…"])
    signs.patch(body={"max_sweeps": 7}).ok()
    page.click("Forget")
    is_refused_as_stale(page)
    page.tab("Settings")
    page.find("#notices [role=alert]")
    page.click("Models")
    page.count("[role=alert]", 0)


def test_a_cluster_keeps_the_name_that_someone_else_gave_it(page):
    model = page.api.create("m", kind="art1")
    model.cluster(examples()["stop"])
    page.open("models/m")
    page.click(None, ".tile")
    model.patch("/clusters/0", {"label": "theirs"}).ok()
    page.click("Save name")
    is_refused_as_stale(page)
    page.sees(".tile", "theirs")


def test_the_pages_own_change_does_not_stop_the_next(page, proxy, signs):
    follow(page, "models/signs/teach", ["stop#12", "Forget…"])
    with proxy.holding("GET .*/patterns") as is_holding:
        page.click("Forget")
        page.until(is_holding.is_set)
        assert page.script("return getComputedStyle(document.querySelector('.tile'))"
                           ".pointerEvents") == "none"
    page.click("danger#2")
    page.type("Label", "beware")
    page.click("Relabel")
    page.sees(".tile", "beware")


def test_a_refit_stops_nothing(page):
    crops = np.random.default_rng(1).integers(0, 256, (104, 16, 16, 3))
    model = page.api.create("m", kind="photo")
    model.train(tar({f"{i % 4}/{i}.ppm": encode(crop, "PPM") for i, crop in enumerate(crops)}))

    def shows_it_before_the_refit():
        model.patch("/patterns/2", {"label": f"at {model.show()['revision']}"}).ok()
        with write_lock(page.daemon):  # so that the refit cannot commit
            follow(page, "models/m/teach", ["0#1", "Forget…"])
            return model.show()["refit_pending"]

    page.until(shows_it_before_the_refit)
    page.count(".fitting", 0)
    page.click("Forget")
    page.sees(".facts", "103 examples")
