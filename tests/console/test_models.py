"""The first visit, and creating, changing, moving and deleting models."""
from selenium.webdriver.common.keys import Keys

from harness.pictures import examples


def test_first_visit_is_one_click_from_a_recall(page):
    page.open()
    page.click("Restore a noisy sign")
    page.sees(".result", "stop")
    page.sees(".steps", "Sweep 1")
    assert {use["label"] for use in page.api.model("signs").listed("labels")} == set(examples())


def test_each_kind_is_created_and_takes_its_own_settings_back(page):
    page.open()
    for kind in [each["name"] for each in page.api.get("/v1/kinds").ok()["kinds"]]:
        page.click("New model")
        page.type("Name", kind)
        page.click(kind, "label strong")
        page.click("Create")
        page.tab("Settings")
        page.click("Save")
        page.sees(".success", "Saved")
        assert page.api.model(kind).show()["kind"] == kind
        page.click("Models")
    page.open("models/photo/recall")
    page.sees(".empty", "learned nothing yet")


def test_a_new_model_cannot_have_a_name_that_is_taken(page, signs):
    page.open()
    page.click("New model")
    page.type("Name", "signs")
    page.click("Create")
    page.sees("dialog [role=alert]", '"signs" is taken')
    page.type("Name", "signs-2")
    page.click("Create")
    page.sees("h1", "signs-2")


def test_a_hidden_field_does_not_stop_a_new_model(page):
    page.open()
    page.click("New model")
    page.type("Name", "m")
    page.type("Width", "12.5")
    page.click("photo", "label strong")
    page.click("Create")
    page.sees(".model-heading", "photo")


def test_settings_say_what_is_saved_and_what_is_not(page, signs):
    page.open("models/signs/settings")
    page.type("max_sweeps", "7")
    page.type("topology.k", "50")
    page.click("Save")
    page.sees(".success", "Saved")
    assert (signs.show()["max_sweeps"], signs.show()["topology"]["k"]) == (7, 50)
    assert not page.warns_on_leaving()

    page.type("max_sweeps", "0,5")
    assert page.texts(".success") == []
    page.click("Save")
    page.sees("[role=alert]", "max_sweeps")
    page.tab("Teach")
    assert page.warns_on_leaving()
    page.tab("Settings")
    page.sees("[role=alert]", "max_sweeps")
    page.sees(".unsaved", "Not saved")
    assert page.value("max_sweeps") == "0,5"

    page.type("max_sweeps", "")
    page.select("rule", "hebb")
    page.click("Save")
    page.sees(".warning", "None of the 12 patterns is stable")
    assert page.is_in_sight(".warning")
    page.sees(".facts", "0 stable")
    assert page.value("max_sweeps") == "100"


def test_a_setting_that_does_not_apply_is_not_offered(page):
    page.api.create("m", kind="hamming", input={"length": 4})
    page.open("models/m/settings")
    page.field("min_score")
    assert [span.text for span in page.all(".setting span")] == ["min_score"]


def test_errors_speak_of_the_page(page, camera):
    page.open("models/camera/discover")
    page.select("The pictures are", "Whole")
    page.click("Use the example signs")
    page.click("Discover", "button")
    page.sees("[role=alert]", "; teach it drawings or an annotated dataset, or draw boxes")
    page.logged()

    page.open("models/absent/teach")
    page.find("[role=alert] p", 'there is no model named "absent"; see the list under Models')
    page.was_refused(404)


def test_a_copy_is_renamed_into_place(page, signs):
    page.open()
    page.click("Copy", "article button")
    page.click("Copy", "dialog footer button")
    page.sees("h1", "signs-copy")
    page.api.model("signs-copy").delete("/patterns/1").ok(204)
    page.tab("Settings")
    page.click("Rename")
    page.type("New name", "signs" + Keys.ENTER)
    page.sees("dialog [role=alert]", "choose another name")
    assert signs.show()["pattern_count"] == 12
    page.click(None, ".check")
    page.click("Rename")
    page.find("h1", "signs")
    page.sees(".facts", "11 patterns")
    assert [model["name"] for model in page.api.get("/v1/models").ok()["models"]] == ["signs"]
    page.was_refused(409)


def test_export_delete_and_import(page, signs, write_files):
    exported = signs.export()
    page.open()
    page.click("Export")
    page.click("Download")
    assert page.downloaded("signs.engram") == exported

    page.click("Delete")
    page.sees("dialog", "12 patterns")
    page.press(Keys.ENTER)  # the focus is on Cancel
    page.count("dialog", 0)
    signs.show()
    page.click("Delete")
    page.click("Delete", "dialog button")
    page.count("article, dialog", 0)
    signs.get().fails(404, "model_not_found")

    page.click("Import")
    file = write_files({"signs.engram": exported}) / "signs.engram"
    page.field("Exported file").send_keys(str(file))
    page.click("Import", "dialog button")
    page.count(".tile", 12)
    assert signs.export() == exported


def test_a_stopped_daemon_is_reported(page, signs):
    page.open("models/signs/settings")
    page.settle()
    page.daemon.stop()
    page.click("Save")
    page.sees("form [role=alert]", "did not answer")
    page.settle()
    assert all("net::ERR_" in message for message in page.logged())
