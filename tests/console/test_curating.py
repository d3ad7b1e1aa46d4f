"""The audit and discovery, by the keyboard."""
import io

import numpy as np
from PIL import Image
from selenium.webdriver.common.keys import Keys

from harness.pictures import encode, examples, tar, zipped


def crops(names, count):
    """{path: picture}, with a folder for each sign, as a camera might have seen it."""
    rng = np.random.default_rng(1)
    files = {}
    for name in names:
        sign = Image.open(io.BytesIO(examples()[name])).convert("RGBA")
        for i in range(count):
            crop = Image.new("RGBA", (112, 112), tuple(rng.integers(70, 180, 3)))
            crop.alpha_composite(sign.rotate(rng.uniform(-6, 6)), tuple(rng.integers(3, 10, 2)))
            files[f"{name}/{i}.png"] = encode(crop.convert("RGB").resize((48, 48)))
    return files


def audited(page, wrong):
    """A model in which the examples of these ids have a wrong label, with its audit on show."""
    model = page.api.create("m", kind="photo")
    model.train(tar(crops(["stop", "danger", "parking", "roundabout"], 10)))
    for id, label in wrong.items():
        model.patch(f"/patterns/{id}", {"label": label}).ok()
    page.until(lambda: not model.show()["refit_pending"])
    page.open("models/m/audit")
    page.click("Audit", "button")
    return model, [each for each in model.post("/audit").ok()["suspects"] if each["score"] > 0.5]


def test_a_clean_model_has_no_suspects(page):
    audited(page, {})
    page.sees(".empty", "No label is in doubt")


def test_suspects_are_accepted_taken_back_and_forgotten(page):
    model, (first, second, *others) = audited(page, {1: "parking", 11: "roundabout"})

    def label_of(suspect):
        return model.get(f"/patterns/{suspect['id']}").ok()["label"]

    page.sees(".subject", f"Example #{first['id']},")
    page.sees(".stepper nav", f"Suspect 1 of {2 + len(others)}")
    page.count(".option img", 12)
    page.press("a")
    page.sees(".subject", f"Example #{second['id']},")
    assert label_of(first) == first["suggested_label"]
    page.settle()
    page.press(Keys.LEFT)
    page.find(".subject strong", first["suggested_label"])
    model.patch(f"/patterns/{first['id']}", {"label": "theirs"}).ok()
    page.click("Undo")
    page.find(".subject strong", "theirs")
    page.was_refused(412)
    page.settle()
    page.press("a")
    page.sees(".success", f"is now {first['label']}")
    assert label_of(first) == first["label"]

    page.press("o", "fork", Keys.ENTER)  # its letters are shortcuts outside the field
    page.sees(".success", "is now fork")
    assert label_of(second) == "fork"
    page.press(Keys.LEFT, "f")
    page.click("Forget")
    page.sees(".facts", "39 examples")


def test_an_audit_brings_back_no_label_that_was_renamed_since(page):
    model, (suspect, *_) = audited(page, {1: "parking"})
    page.find(".subject strong", "parking")
    page.tab("Teach")
    for old in ("parking", suspect["suggested_label"]):
        page.click(old, ".chips bdi")
        page.click("Rename or merge…")
        page.type("New label", f"new {old}" + Keys.ENTER)
        page.find(".chips bdi", f"new {old}")
    before = model.show()["revision"]
    page.tab("Audit")
    page.find(".subject strong", "new parking")
    page.click("Accept")
    page.sees("dialog", f"{suspect['suggested_label']} has been renamed or forgotten")
    page.click("Cancel", "footer button")
    page.click("Keep")
    page.until(lambda: "Suspect 1 " not in page.texts(".stepper nav")[0])
    assert model.show()["revision"] == before


def test_an_unreadable_file_is_not_counted_as_known(page, camera, write_files):
    folder = write_files({"a.png": examples()["stop"], "b.png": examples()["stop"][:200]})
    page.open("models/camera/discover")
    page.choose(folder / "a.png", folder / "b.png")
    page.click("Discover", "button")
    page.sees(".success", "Unknown: 0 of 1 crop,")
    page.sees(".warning", "1 input could not be read")


def test_a_group_is_named_whole_or_in_parts(page, write_files):
    model = page.api.create("m", kind="photo")
    model.train(tar(crops(["stop", "danger", "roundabout"], 10)))
    page.until(lambda: not model.show()["refit_pending"])
    archive = zipped(crops(["parking", "priority-road", "stop"], 6))
    found = model.post("/discover", archive).ok()
    first, second = [{each["id"] for each in found["results"] if each["group"] == group["group"]}
                     for group in found["groups"][:2]]

    page.open("models/m/discover")
    page.choose(write_files({"crops.zip": archive}) / "crops.zip")
    page.click("Discover", "button")
    page.count(".gallery canvas", len(first))
    page.press(Keys.RIGHT, "second", Keys.ENTER)
    page.sees(".success", f"Taught {len(second)} picture")
    page.press(Keys.LEFT)
    page.click("Previous", ".stepper > nav button")
    page.click(None, f"[aria-label='Teach {min(first)}']")
    page.type("Name", "first" + Keys.ENTER)
    page.sees(".success", "as first")
    page.press("odd", Keys.ENTER)
    page.sees(".success", "Taught 1 picture as odd")
    wanted = {"first": first - {min(first)}, "odd": {min(first)}, "second": second}
    for label, sources in wanted.items():
        assert {each["source"] for each in model.listed("patterns", label=label)} == sources
