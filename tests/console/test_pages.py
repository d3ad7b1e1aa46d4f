"""The API reference, and what holds for every view."""
import re

from selenium.webdriver.common.keys import Keys

from browser import shell
from harness.contract import METHODS, spec
from harness.pictures import as_parts, examples
from proxy import Proxy

READ_KEY = "read-key-of-the-tests"
VIEWS = ["", "reference",
         *(f"models/signs/{tab}" for tab in ("teach", "recall", "evaluate", "network", "settings")),
         *(f"models/camera/{tab}" for tab in ("teach", "survey", "detect", "audit", "discover"))]


def test_every_command_of_the_reference_runs_and_spares_the_users_models(console_of, tmp_path):
    key = {"ENGRAM_API_KEY": "write-key-of-the-tests"}
    page = console_of(env=key)
    signs = page.api.create("signs")
    signs.train(examples()["stop"], label="stop")
    before = signs.show()
    operations = [(method.upper(), path) for path, item in spec()["paths"].items()
                  for method in METHODS if method in item for _ in item[method]["tags"]]

    with Proxy(page.daemon) as proxy:
        page.url = proxy.url
        page.open("reference")
        page.count(".operations > details", len(operations))
        page.script("for (const row of document.querySelectorAll('details')) row.open = true")
        page.count(".operations .command:not([hidden])", len(operations))
        page.click("Members of Settings")
        page.sees(".members", "vigilance")
        shown = list(zip(page.texts(".method"), page.texts(".operations > * > summary code")))
        assert sorted(shown) == sorted(operations)

        for (method, path), command in zip(shown, page.texts(".command pre")):
            proxy.served.clear()
            shell(command, tmp_path, **key)
            wanted = re.sub(r"{\w+}", "[^?]+", f"{method} {path}") + r"(\?.*)? 2\d\d"
            assert re.fullmatch(wanted, proxy.served[-1]), (command, proxy.served)
    assert signs.show() == before
    page.was_refused(401)


def test_every_view_fits_a_phone_and_names_its_controls(page, signs, camera, phone):
    signs.patch("/patterns/1", {"label": "W" * 256}).ok()
    signs.patch(body={"topology": {"k": 50}}).ok()
    for view in VIEWS:
        page.open(view)
        page.settle()
        assert page.script("return document.documentElement.scrollWidth") <= 340, view
        assert page.script("""
            return [...document.querySelectorAll("button, a, input, select, textarea")]
                .filter((control) => control.checkVisibility())
                .filter((control) => !control.labels?.length && !control.ariaLabel &&
                    !(control.matches("button, a") && control.textContent) &&
                    !control.querySelector("img")?.alt)
                .map((control) => control.outerHTML);
        """) == [], view


def test_the_first_result_is_in_sight_on_a_phone(page, phone):
    page.open()
    page.click("Restore a noisy sign")
    assert page.is_in_sight(".result")


def test_a_tapped_label_shows_its_examples_on_a_phone(page, signs, phone):
    page.open("models/signs/teach")
    page.click("stop1")
    page.count(".tile", 1)
    assert page.is_in_sight(".tile")


def test_the_keyboard_alone_relabels_and_keeps_its_place(page, signs):
    page.open("models/signs/teach")
    page.count(".tile", 12)
    page.until(lambda: page.press(Keys.TAB) or page.focused() == "danger#2")
    assert page.script("return getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.press(Keys.ENTER, Keys.END, "ous", Keys.ENTER)
    page.until(lambda: page.focused() == "dangerous#2")


def test_a_refused_correction_is_in_sight(console_of, phone, write_files):
    page = console_of(env={"ENGRAM_API_KEY": "the-write-key-here", "ENGRAM_READ_KEY": READ_KEY})
    model = page.api.create("m", kind="photo")
    model.train(parts=as_parts(examples()), label_from="name", drawing=False)
    page.open("models/m/recall")
    page.type("API key", READ_KEY + Keys.ENTER)
    page.count("dialog", 0)
    page.choose(write_files({"a.png": examples()["stop"]}) / "a.png")
    page.click("It is this")
    page.sees("[role=alert]", "can only read")
    assert page.is_in_sight("[role=alert]")
    page.was_refused(401, 403)
