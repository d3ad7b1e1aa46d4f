"""The first visit, and creating, changing, moving and deleting models."""
from selenium.webdriver.common.keys import Keys

from harness.contract import spec
from harness.pictures import examples


def test_first_visit_is_one_click_from_a_recall(page):
    page.open()
    page.click("Load the example signs")
    page.sees(".verdict", "stop")
    page.sees(".steps", "Sweep 1")
    assert {use["label"] for use in page.api.model("signs").listed("labels")} == set(examples())


def test_each_kind_is_created_and_takes_its_own_settings_back(page):
    page.open()
    for kind in spec()["components"]["schemas"]["Kind"]["enum"]:
        page.click("New model")
        page.type("Name", kind)
        page.click(kind, "label strong")
        page.click("Create")
        page.click("Settings")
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


def test_a_refusal_is_shown_in_place(page, signs):
    page.open("models/signs/settings")
    page.type("As JSON", '{"max_sweep": 7}')
    page.click("Save")
    page.sees("[role=alert]", "max_sweep")
    page.type("As JSON", '{"max_sweeps": 7}')
    page.click("Save")
    page.sees(".success", "Saved")
    assert signs.show()["max_sweeps"] == 7

    page.open("models/absent/teach")
    page.sees("[role=alert]", "model_not_found")
    page.was_refused(404)


def test_export_delete_and_import(page, signs, tmp_path):
    exported = signs.export()
    file = tmp_path / "downloads" / "signs.engram"
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                {"behavior": "allow", "downloadPath": str(file.parent)})
    page.open()
    page.click("Export")
    page.click("Download")
    page.until(lambda: file.exists() and file.read_bytes() == exported)

    page.click("Delete")
    page.sees("dialog", "12 patterns")
    page.press(Keys.ENTER)  # the focus is on Cancel
    page.count("dialog", 0)
    signs.show()
    page.click("Delete")
    page.click("Delete", "dialog button")
    page.find("button", "Load the example signs")
    signs.get().fails(404, "model_not_found")

    page.click("Import")
    page.field("Exported file").send_keys(str(file))
    page.click("Import", "dialog button")
    page.count(".tile", 12)
    assert signs.export() == exported


def test_a_stopped_daemon_is_reported(page, signs):
    page.open("models/signs/settings")
    page.settle()
    page.daemon.stop()
    page.click("Save")
    page.sees("[role=alert]", "did not answer")
    assert all("net::ERR_" in message for message in page.logged())
