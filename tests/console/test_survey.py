"""From drawings and a drive to an inventory, its review and its downloads."""
import csv
import io
import json
import shutil

import pytest
from selenium.webdriver.common.keys import Keys

from browser import shell
from harness import ROOT
from harness.pictures import examples, tar, zipped
from scenes import scene

DRIVE = [ROOT / "examples/drive/drive.gpx", ROOT / "examples/drive/drive.mp4"]
DRIVE_FORM = ".card:nth-child(2) form"
FORMULA = '=HYPERLINK("x"),<b>'


def surveyed(page):
    """The signs of the reply that the page got, by id."""
    job, = [job for job in page.api.get("/v1/jobs").ok()["jobs"] if job["path"].endswith("/survey")]
    signs = page.api.get(f"/v1/jobs/{job['id']}").ok()["result"]["signs"]
    return {sign["id"]: sign for sign in signs}


def listed_ids(page):
    return [int(text.split()[0][1:]) for text in page.texts(".inventory small")]


def shows_its_frame(page, sign):
    """The frame under the box looks like the crop that the daemon cut, so it is the right one."""
    page.sees(".sign .hint", f"#{sign['id']} ")
    page.find("figure .frame rect")
    difference = page.script("""
        const [[x1, y1, x2, y2]] = arguments;
        const frame = document.querySelector("figure canvas");
        const scale = frame.width / frame.nextSibling.viewBox.baseVal.width;
        const pixels = (...source) => {
            const context = new OffscreenCanvas(8, 8).getContext("2d");
            context.imageSmoothingQuality = "high";
            context.drawImage(...source, 0, 0, 8, 8);
            return context.getImageData(0, 0, 8, 8).data;
        };
        const cut = pixels(frame, ...[x1, y1, x2 - x1, y2 - y1].map((side) => side * scale));
        return pixels(document.querySelector(".sign > img"))
            .reduce((sum, value, i) => sum + Math.abs(value - cut[i]), 0) / (8 * 8 * 3);
    """, sign["best"]["box"])
    assert difference < 25


def test_dropped_drawings_become_labels_with_icons(page, tmp_path):
    shutil.copytree(ROOT / "examples/signs", tmp_path / "mine")
    page.open()
    page.drop(tmp_path / "mine")
    page.sees(".outcome", "file names are their labels")
    page.click("Teach", "button")
    page.count(".icons img", 12)
    assert set(page.texts(".icons bdi")) == set(examples())
    page.sees(DRIVE_FORM + " + .hint:not([hidden])", "A survey waits for that")


def test_from_a_drive_to_a_mended_inventory(page):
    model = page.api.create("m", kind="photo")  # of frames, which fit far sooner than drawings
    model.train(tar({str(path.relative_to(ROOT)): path.read_bytes()
                     for path in ROOT.glob("examples/road/**/*.*")}))
    page.open("models/m/survey")
    for file in reversed(DRIVE):  # one after the other, as on a phone
        page.choose(file, within=DRIVE_FORM)
    page.click("More options", f"{DRIVE_FORM} summary")
    page.type("Field of view, in degrees", "70" + Keys.ENTER)
    page.find(".inventory")
    signs = surveyed(page)
    body = tar({path.name: path.read_bytes() for path in DRIVE})
    expected = json.loads(model.post("/survey", body, fov=70, format="geojson").ok())["features"]
    kept, mended, removed, *_ = order = listed_ids(page)
    assert sorted(order) == sorted(signs)
    sureness = [signs[id]["score"] if signs[id]["label"] else -1 for id in order]
    assert sureness == sorted(sureness)
    page.count(".marker", len(signs))

    page.click("Download GeoJSON")
    assert json.loads(page.downloaded("m-signs.geojson"))["features"] == expected
    page.click(None, ".inventory li:last-child button")
    shows_its_frame(page, signs[order[-1]])
    page.script("arguments[0].dispatchEvent(new Event('click'))", page.all(".marker")[0])
    shows_its_frame(page, signs[kept])

    page.press("k", "o", FORMULA, Keys.ENTER)
    page.sees(".success", f"of #{mended} as {FORMULA}")
    page.press("n")
    page.sees(".success", f"of #{removed} as not a sign")
    assert page.texts(".inventory .badge") == ["kept", "mended", "removed"]
    assert [each["drawing"] for each in model.listed("patterns", label=FORMULA)] == [False] * len(
        signs[mended]["images"])
    assert len(model.listed("patterns", negative=True)) == len(signs[removed]["images"])

    labels = {**{id: sign["label"] for id, sign in signs.items()}, mended: FORMULA}
    del labels[removed]
    assert page.warns_on_leaving()
    page.click("Download GeoJSON")
    features = json.loads(page.downloaded("m-signs.geojson"))["features"]
    assert {each["properties"]["id"]: each["properties"]["label"] for each in features} == labels
    page.click("Download CSV")
    rows = csv.DictReader(io.StringIO(page.downloaded("m-signs.csv").decode("utf-8-sig")))
    row, = [each for each in rows if each["id"] == str(mended)]
    assert row["label"] == f"'{FORMULA}"
    assert float(row["latitude"]) == pytest.approx(signs[mended]["position"]["latitude"])
    assert not page.warns_on_leaving()

    page.tab("Teach")
    other = labels[order[-1]]
    for old, new in [(FORMULA, "renamed"), (other, FORMULA)]:
        page.click(old, ".chips bdi")
        page.click("Rename or merge…")
        page.type("New label", new + Keys.ENTER)
        page.find(".chips bdi", new)
    page.tab("Survey")
    page.find(".inventory li:nth-child(2) bdi", "renamed")
    page.find(".inventory li:last-child bdi", FORMULA)


def test_the_example_is_one_tap_from_a_map_on_a_phone(page, phone):
    page.open()
    page.click("Survey the example drive")
    page.find(".marker image")
    page.until(lambda: page.is_in_sight(".map"))
    assert page.script("return document.documentElement.scrollWidth") <= 340

    places = {id: sign["position"] for id, sign in surveyed(page).items()}
    dots = dict(zip(listed_ids(page), page.script(
        "return [...document.querySelectorAll('.marker .dot')]"
        ".map((dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value])")))
    assert sorted(dots, key=lambda id: dots[id][0]) == sorted(
        dots, key=lambda id: places[id]["longitude"])
    assert sorted(dots, key=lambda id: -dots[id][1]) == sorted(
        dots, key=lambda id: places[id]["latitude"])

    page.click(None, ".inventory li:nth-child(2) button")
    assert page.is_in_sight(".sign")
    page.click("Teach the model what I mend or remove", "label")
    page.click("Not a sign")
    page.count(".marker", len(places) - 1)
    assert page.api.model("example").show()["pattern_count"] == 12


def test_a_drive_that_is_dropped_as_drawings_is_not_taught(page, write_files):
    frame = (ROOT / "examples/frame.jpg").read_bytes()
    page.open()
    page.drop(write_files({"drive/1.jpg": frame, "drive/2.jpg": frame}) / "drive")
    page.sees("[role=alert]", "Labels come from")
    assert page.api.model("my-signs").show()["pattern_count"] == 0


def test_a_track_joins_the_footage_that_is_picked_before_or_after_it(page, camera, write_files):
    folder = write_files(dict.fromkeys(["a.mp4", "a.gpx", "b.gpx", "b.mp4", "c.mp4"], b"-"))
    page.open("models/camera/survey")
    for name, chosen in [("a.mp4", "a.mp4"), ("a.gpx", "a.mp4 and a.gpx"),
                         ("b.gpx", "a.mp4 and b.gpx"), ("b.mp4", "b.gpx and b.mp4"),
                         ("c.mp4", "c.mp4")]:
        page.choose(folder / name, within=DRIVE_FORM)
        page.find("fieldset strong", chosen)


@pytest.fixture
def stills(write_files):
    return write_files({f"stills/{name}.png": scene(20 + i, (name, 100, 60))
                        for i, name in enumerate(["stop", "parking", "danger"])}) / "stills"


def survey_stills(page, stills):
    page.open("models/m/survey")
    page.choose(stills, within=DRIVE_FORM)
    page.click("More options", f"{DRIVE_FORM} summary")
    page.click("The photographs show different places", "label")
    page.click("Survey", "form button")
    page.count(".inventory li", 3)


def examples_of(model):
    return [(each["id"], each["label"]) for each in model.listed("patterns")]


def test_verdicts_are_undone_in_turn_with_what_they_taught(page, road, proxy, stills):
    survey_stills(page, stills)
    rows, before = page.texts(".inventory li"), examples_of(road)
    page.press("o", "typo", Keys.ENTER)
    page.sees(".success", "as typo")
    page.settle()
    misspelt = page.texts(".inventory li"), examples_of(road)
    with proxy.holding("GET /v1/jobs/"):  # the page sees "typo" gone before it learns why
        page.press(Keys.LEFT, "o", "meant", Keys.ENTER)
        page.until(lambda: road.listed("patterns", label="meant"))
        page.tab("Settings")
        page.tab("Survey")
    page.sees(".success", "as meant")
    page.settle()
    page.press("k", "n")
    page.sees(".success", "as not a sign")
    assert page.texts(".inventory .badge") == ["mended", "kept", "removed"]

    for left in (2, 1):
        page.press("u")
        page.count(".inventory .badge", left)
    page.press("u")
    page.sees(".inventory", "typo")
    page.settle()
    assert (page.texts(".inventory li"), examples_of(road)) == misspelt
    page.click("Undo")
    page.count(".inventory .badge", 0)
    page.settle()
    assert (page.texts(".inventory li"), examples_of(road)) == (rows, before)
    assert len(road.listed("batches")) == 1 and not page.all("button", "Undo")


def test_a_typed_name_is_not_taken_for_shortcuts(page, road_without_stop, proxy, stills):
    survey_stills(page, stills)
    page.find(".sign strong", "Unknown")
    page.press("no-entry-1", Keys.ENTER)
    page.sees(".success", "Taught")
    assert page.texts(".inventory li:first-child bdi") == ["no-entry-1"]

    with proxy.holding("POST .*/train") as is_holding:  # the field would vanish in mid-word
        page.press("n")
        page.until(is_holding.is_set)
        page.press("o")
        assert page.script("return document.activeElement.tagName") != "INPUT"
    page.count(".inventory .badge", 2)


def test_a_review_cannot_go_on_under_the_survey_that_replaces_it(page, road, proxy, stills):
    survey_stills(page, stills)
    page.press("k")
    with proxy.holding("POST .*/survey") as is_holding:
        page.click("Survey", "form button")
        page.sees("dialog", "Your review has not been downloaded")
        page.click("Discard")
        page.until(is_holding.is_set)
        assert page.texts(".inventory") == [] and not page.warns_on_leaving()
    page.count(".inventory li", 3)


def test_an_archive_is_surveyed_with_a_track_that_lies_beside_it(page, road, write_files):
    name = 'my "drive", 1;.zip'
    track, video = [path.read_bytes() for path in DRIVE]
    folder = write_files({name: zipped({"day/drive.mp4": video}), "drive.gpx": track})
    page.open("models/m/survey")
    page.drop(folder / name, folder / "drive.gpx", within=DRIVE_FORM)
    page.click("Survey", "form button")
    page.find(".marker")
    signs = surveyed(page)
    shows_its_frame(page, signs[listed_ids(page)[0]])
    assert json.loads(shell(page.curl(DRIVE_FORM), folder))["signs"] == list(signs.values())
