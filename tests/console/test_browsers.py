"""What browsers do differently: choosing a folder, turning a picture upright, and saving."""
import io

import pytest
from PIL import Image

from browser import Page
from harness.daemon import Daemon
from harness.pictures import as_parts, examples

ORIENTATION_TAG = 0x0112
STORED_AS = {3: Image.ROTATE_180, 6: Image.ROTATE_90, 5: Image.TRANSPOSE}


@pytest.fixture(params=["driver", "firefox"], ids=["chromium", "firefox"])
def page(request, tmp_path):
    with Daemon(tmp_path / "daemon") as daemon:
        yield Page(request.getfixturevalue(request.param), daemon)


def test_a_chosen_folder_is_taught_and_the_export_is_saved(page, write_files):
    folder = write_files({f"set/{label}/1.png": examples()[name]
                          for label, name in [("stop", "stop"), ("Gefahr ü", "danger")]})
    model = page.api.create("m", kind="hamming")
    page.open("models/m/teach")
    page.choose(folder / "set")
    page.click("Teach", "button")
    page.sees(".success", "Learned 2 patterns")
    assert {use["label"] for use in model.listed("labels")} == {"stop", "Gefahr ü"}

    page.tab("Settings")
    page.click("Export")
    page.click("Download")
    assert page.downloaded("m.engram") == model.export()


def test_a_box_on_a_turned_picture_covers_what_the_user_saw(page, write_files):
    upright = Image.new("RGBA", (400, 200), "white")
    upright.alpha_composite(Image.open(io.BytesIO(examples()["stop"])), (40, 20))
    model = page.api.create("m", kind="photo")
    model.train(parts=as_parts(examples()), label_from="name", drawing=False)
    page.open("models/m/recall")
    for orientation, turn in STORED_AS.items():
        exif, file = Image.Exif(), io.BytesIO()
        exif[ORIENTATION_TAG] = orientation
        upright.convert("RGB").transpose(turn).save(file, "JPEG", exif=exif, quality=95)
        page.choose(write_files({"frame.jpg": file.getvalue()}) / "frame.jpg")
        page.sees(".findings small", "Whole picture")
        page.drag(".frame", (0.1, 0.1), (0.35, 0.6))
        page.sees(".findings small", "Box 1")
        page.find(".result strong", "stop")
        red, green, _, _ = page.script("return [...document.querySelector('.findings canvas')"
                                       ".getContext('2d').getImageData(50, 20, 1, 1).data]")
        assert red > 2 * green
