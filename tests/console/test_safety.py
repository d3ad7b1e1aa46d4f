"""Keys, hostile text, and the content security policy."""
import json

from selenium.webdriver.common.keys import Keys

from browser import shell
from harness.pictures import as_parts, examples

HOSTILE = "<img src=x onerror=alert(1)> '; touch a; ' $(touch b) `touch c` \"\\ &x=+%41 {1,2}!"
KEYS = {"ENGRAM_API_KEY": "write-key-of-the-tests", "ENGRAM_READ_KEY": "read-key-of-the-tests"}


def shows_as_text(page, *selectors):
    for selector in selectors:
        page.sees(selector, HOSTILE)
    assert page.texts("[src=x], [onerror]") == []


def test_a_hostile_label_is_text_in_every_view(page, signs, write_files):
    signs.patch("/patterns/1", {"label": HOSTILE}).ok()
    page.open("models/signs/teach")
    shows_as_text(page, ".tile", ".chips")
    page.click(HOSTILE, ".chips bdi")
    page.count(".tile", 1)
    page.click("Forget all…")
    shows_as_text(page, "h2", "dialog")
    page.click("Cancel")

    page.tab("Recall")
    shows_as_text(page, ".result", ".candidates", ".legend")
    page.click("Numbers")
    shows_as_text(page, "th")

    folder = write_files({"a.png": examples()["ahead-only"], HOSTILE: b"no picture",
                          f"{HOSTILE}.png": b"damaged"})
    page.tab("Evaluate")
    page.find(".stats")
    page.drop(folder / "a.png", folder / HOSTILE)
    page.click("Evaluate", "button")
    page.click("Skipped 1 file")
    shows_as_text(page, "td", ".outcome pre")
    page.drop(folder / f"{HOSTILE}.png")
    shows_as_text(page, "fieldset strong")
    page.click("Evaluate", "button")
    shows_as_text(page, "[role=alert]")

    page.api.create("camera", kind="photo").train(examples()["ahead-only"], label=HOSTILE)
    page.open("models/camera/recall")
    page.choose(folder / "a.png")
    page.click("It is this")
    shows_as_text(page, ".matches", ".success")
    assert json.loads(shell(page.curl(".findings"), folder))["patterns"][0]["label"] == HOSTILE

    groups = page.api.create("groups", kind="art1")
    groups.cluster(examples()["stop"])
    groups.patch("/clusters/0", {"label": HOSTILE}).ok()
    page.open("models/groups/clusters")
    shows_as_text(page, ".tile")


def test_curl_commands_carry_hostile_text_through_a_shell(page, write_files):
    picture = f"-{HOSTILE}.png"
    folder = write_files({picture: examples()["stop"]})
    model = page.api.create("m")
    page.open("models/m/teach")
    page.choose(folder / picture)
    page.select("Labels come from", "One")
    page.type("Label", HOSTILE)
    assert json.loads(shell(page.curl(), folder))["patterns"][0]["label"] == HOSTILE

    page.open("models/m/teach")
    page.click(None, ".tile")
    page.type("Label", HOSTILE * 2)
    assert json.loads(shell(page.curl("dialog"), folder))["label"] == HOSTILE * 2

    page.open("models/m/recall")
    page.find(".result")
    page.choose(folder / picture)
    page.sees(".result", "score 1.00")
    assert json.loads(shell(page.curl(".split > .stack"), folder))["results"][0]["score"] == 1
    assert model.show()["pattern_count"] == 1
    assert [path.name for path in folder.iterdir()] == [picture]


def test_the_policy_is_in_force(page):
    attempts = {
        "require-trusted-types-for": "document.body.innerHTML = '<b>markup</b>'",
        "style-src-attr": "document.body.setAttribute('style', 'color: red')",
        "script-src-elem": "import('data:text/javascript,1').catch(() => {})",
        "connect-src": "fetch('data:,text').catch(() => {})",
    }
    page.open()
    page.settle()
    page.script("addEventListener('securitypolicyviolation',"
                "(event) => window.violated = event.effectiveDirective)")
    for directive, attempt in attempts.items():
        page.script(f"try {{ {attempt} }} catch {{}}")
        page.until(lambda: page.script("return window.violated") == directive, directive)
    assert page.logged()


def test_the_key_is_asked_for_kept_for_the_tab_and_never_shown(console_of, tmp_path):
    page = console_of(env=KEYS)
    page.api.create("signs").train(parts=as_parts(examples()))
    page.open()
    page.click("Cancel")
    page.click("Enter a key")
    page.type("API key", "mistaken" + Keys.ENTER)
    page.sees("dialog [role=alert]", "did not accept")
    page.type("API key", KEYS["ENGRAM_READ_KEY"] + Keys.ENTER)
    page.count(".previews img", 5)
    page.click("Change key")
    page.type("API key", "mistaken" + Keys.ENTER)
    page.sees("dialog [role=alert]", "did not accept")
    page.open()
    page.click("Delete")
    page.click("Delete", "dialog button")
    page.sees("dialog [role=alert]", "can only read")
    page.click("Enter a key")
    page.type("API key", KEYS["ENGRAM_API_KEY"] + Keys.ENTER)
    page.sees("dialog", "Key changed")
    assert json.loads(shell(page.curl(), tmp_path, **KEYS))["models"][0]["name"] == "signs"
    page.click("Delete", "dialog button")
    page.count("article, dialog", 0)

    assert "key-of-the-tests" not in page.driver.page_source + page.daemon.log
    assert page.script("return [localStorage.length, document.cookie]") == [0, ""]
    page.click("Forget key")
    page.click("Cancel")
    page.sees("[role=alert]", "needs a key")
    page.was_refused(401, 401, 401, 401, 403, 401)


def test_a_replica_recalls_and_evaluates_and_says_where_changes_go(page, signs, console_of):
    replica = console_of("--read-only", database=page.daemon.database)
    replica.open("models/signs/recall")
    replica.sees(".result", "ahead-only")
    replica.tab("Evaluate")
    replica.click("Use the example signs")
    replica.click("Evaluate", "button")
    replica.sees(".success", "Scored 12 inputs")
    replica.tab("Teach")
    replica.click("stop", ".tile bdi")
    replica.click("Relabel")
    replica.sees("[role=alert]", "read-only replica; make changes in the console of its writer")
    replica.was_refused(403)
