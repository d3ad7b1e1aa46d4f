"""Teaching, the gallery, and clusters."""
import csv
import io

import numpy as np
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from browser import shell
from harness.pictures import as_inputs, as_parts, encode, examples, random_bits, tar, zipped
from harness.watch import write_lock

LONG_LABEL = "Straße " + "長" * 60  # its path does not fit a plain tar header


def counts(model):
    return {use["label"]: use["count"] for use in model.listed("labels")}


def test_a_dropped_folder_teaches_what_its_curl_command_does(page, write_files):
    signs = examples()
    folder = write_files({
        "set/halt/a.png": signs["stop"], "set/halt/b.png": signs["no-entry"],
        f"set/{LONG_LABEL}/c.png": signs["danger"], "set/notes.txt": b"no picture",
    })
    model = page.api.create("m")
    page.open("models/m/teach")
    page.drop(folder / "set")
    page.sees(".outcome", "Teach would add 3 patterns.2 labels")
    page.find(".outcome li", "halt2")
    assert counts(model) == {}
    page.click("Teach", "button")
    page.sees(".outcome", "Learned 3 patterns.Skipped 1 file")
    page.sees(".facts", "3 patterns")
    assert counts(model) == {"halt": 2, LONG_LABEL: 1}

    model.delete().ok(204)
    page.api.create("m")
    shell(page.curl(), folder)
    assert counts(model) == {"halt": 2, LONG_LABEL: 1}


def test_chosen_files_a_folder_and_an_archive(page, write_files):
    signs = examples()
    folder = write_files({
        "stop.png": signs["stop"], "danger.png": signs["danger"],
        "more/parking.png": signs["parking"],
        "set.zip": zipped({"ring/1.png": signs["roundabout"]}),
    })
    model = page.api.create("m")
    page.open("models/m/teach")
    page.choose(folder / "stop.png", folder / "danger.png")
    page.click("Teach", "button")
    page.count(".tile", 2)
    for name, labelling, total in [("more", "File names", 3), ("set.zip", "Each", 4)]:
        page.choose(folder / name)
        page.sees("[role=alert]", "; set “Labels come from”")
        assert "?" not in page.texts("[role=alert]")[0]
        page.select("Labels come from", labelling)
        page.click("Teach", "button")
        page.count(".tile", total)
    assert set(counts(model)) == {"stop", "danger", "parking", "ring"}


def test_the_daemon_decides_which_folder_is_the_label(page, write_files):
    folder = write_files({f"set/{name}/images/1.png": examples()[name]
                          for name in ("stop", "danger")})
    model = page.api.create("m", kind="photo")
    page.open("models/m/teach")
    page.choose(folder / "set")
    page.click("Teach", "button")
    page.count(".gallery .tile", 2)
    assert counts(model) == {"stop": 1, "danger": 1}


def test_a_typed_label_is_tidied_offered_and_never_carried_over(page, camera, write_files):
    folder = write_files({"a.png": examples("noisy")["stop"], "b.png": examples("noisy")["danger"]})
    before = counts(camera)
    page.open("models/camera/teach")
    page.choose(folder / "a.png")
    page.type("Label", "   " + Keys.ENTER)
    assert page.field("Label").get_property("validationMessage") == "Type a label."
    page.type("Label", "sto")
    page.count("datalist option[value=stop]:only-child", 1)
    page.type("Label", "stop " + Keys.ENTER)
    page.sees(".success", "Learned 1 example")

    page.choose(folder / "b.png")
    page.click("Teach", "button")
    assert page.field("Label").get_property("validationMessage") == "Type a label."
    assert counts(camera) == {**before, "stop": 2}


def test_a_table_is_previewed_and_taught(page, write_files):
    table = "a;b;c;class\n1;1;0;7\n0;1;1;8\n0;0;1;8\n".encode("utf-8-sig")
    model = page.api.create("m", kind="hamming", input={"length": 3})
    page.open("models/m/teach")
    page.choose(write_files({"rows.csv": table}) / "rows.csv")
    page.sees("[role=alert]", "“Label column”")
    page.type("Label column", "class")
    page.click("Preview")
    page.sees(".outcome", "Teach would add 3 patterns.2 labels7182")
    page.click("Teach", "button")
    page.count(".tile", 3)
    assert counts(model) == {"7": 1, "8": 2}


def test_a_damaged_picture_is_named_and_nothing_is_stored(page, write_files):
    folder = write_files({"a.png": examples()["stop"], "b.png": examples()["danger"][:200]})
    model = page.api.create("m")
    page.open("models/m/teach")
    page.drop(folder / "a.png", folder / "b.png")
    page.click("Teach", "button")
    page.sees("[role=alert]", "b.png")
    assert model.show()["pattern_count"] == 0
    page.click("Skip damaged pictures", "label")
    page.click("Teach", "button")
    page.sees(".outcome", "Learned 1 pattern.Left outWhy1A damaged pictureFirst: b.png")


def test_cancelling_a_job_stores_nothing(page, write_files):
    crops = np.random.default_rng(1).integers(0, 256, (4000, 16, 16, 3))
    archive = tar({f"{i % 40}/{i}.ppm": encode(crop, "PPM") for i, crop in enumerate(crops)})
    model = page.api.create("m", kind="photo")
    page.open("models/m/teach")
    page.choose(write_files({"crops.tar": archive}) / "crops.tar")
    page.script("""
        document.querySelector("form").requestSubmit();
        const working = document.querySelector("form .working");
        const cancelOnceRunning = () => /reading|fitting/.test(working.textContent) &&
            working.querySelector("button").click();
        new MutationObserver(cancelOnceRunning).observe(working, {childList: true, subtree: true});
    """)
    page.sees(".outcome", "Cancelled")
    assert model.show()["pattern_count"] == 0


@pytest.mark.parametrize("is_killed", [False, True], ids=["stopped", "killed"])
def test_a_restart_during_teaching_is_an_error_and_teaching_again_works(page, is_killed):
    daemon, model = page.daemon, page.api.create("m")
    daemon.flags += ["--listen", f"127.0.0.1:{daemon.port}"]
    page.open("models/m/teach")
    page.click("Use the example signs")
    page.sees(".preview", "12 patterns")
    with write_lock(daemon):  # another change waits for it, and the page's job for that one
        model.patch(body={"max_sweeps": 7}, headers={"Prefer": "respond-async"}).ok(202)
        page.click("Teach", "button")
        page.sees(".stage", "queued")
        if is_killed:
            daemon.kill()
            page.sees(".stage", "reconnecting")
        else:
            daemon.process.terminate()
            page.sees("[role=alert]", "the daemon stopped this before its end")
    daemon.restart()
    page.sees("[role=alert]", "a restart")
    assert model.show()["pattern_count"] == 0
    page.click("Teach", "button")
    page.sees(".success", "Learned 12 patterns")
    assert all("Failed to load resource" in message for message in page.logged())


def test_relabel_forget_and_forget_a_label(page, signs):
    page.open("models/signs/teach")
    page.click("stop", ".tile bdi")
    page.type("Label", "danger")
    page.click("Relabel")
    page.click("danger2", ".chips button")
    page.count(".tile", 2)
    page.click("Forget all…")
    page.sees("dialog", "The 2 patterns under danger")
    page.click("Forget")
    page.count(".tile", 10)
    page.click("parking", ".tile bdi")
    page.click("Forget…")
    page.click("Forget")
    page.count(".tile", 9)
    assert set(counts(signs)) == set(examples()) - {"stop", "danger", "parking"}


def test_labels_are_searched_renamed_and_merged(page, signs):
    page.open("models/signs/teach")
    page.find("[type=search]").send_keys("WAY")
    page.until(lambda: page.texts(".chips bdi") == ["give-way", "one-way"])
    page.click("one-way1")
    page.click("Rename or merge…")
    page.type("New label", "give-way")
    page.sees("dialog .warning", "will be merged")
    page.click("Rename")
    page.until(lambda: page.texts(".chips button, .tile bdi") == ["give-way2", *["give-way"] * 2])
    assert counts(signs)["give-way"] == 2 and "one-way" not in counts(signs)


def test_many_are_selected_and_a_batch_is_taken_back(page, signs):
    signs.train(examples("noisy")["stop"], label="late")
    page.open("models/signs/teach")
    page.click(None, "[aria-label='Select pattern 2']")
    last = page.find("[aria-label='Select pattern 4']")
    ActionChains(page.driver).key_down(Keys.SHIFT).click(last).key_up(Keys.SHIFT).perform()
    page.click("Label them…")
    page.type("Label", "three" + Keys.ENTER)
    page.click("three3")
    page.count(".tile", 3)
    assert [each["id"] for each in signs.listed("patterns", label="three")] == [2, 3, 4]
    page.click("Select this page")
    page.click("Forget them…")
    page.click("Forget")
    page.sees(".facts", "10 patterns")

    page.click(None, ".batches button")
    page.until(lambda: page.texts(".tile bdi") == ["late"])
    page.click("Take back…", ".batches button")
    page.click("Take back")
    page.count(".tile", 9)
    assert "late" not in counts(signs)


def test_stored_pictures_get_another_label_only_after_a_warning(page, camera, write_files):
    folder = write_files({f"{name}.png": examples()[name] for name in ("stop", "danger")})
    before = counts(camera)
    page.open("models/camera/teach")
    page.choose(folder / "stop.png", folder / "danger.png")
    page.select("The pictures show", "What a camera")
    page.select("Labels come from", "One")
    page.type("Label", "other" + Keys.ENTER)
    page.sees("dialog", "2 stored examples will get another label")
    page.click("Cancel", "footer button")
    page.sees(".warning", "2 stored examples would get another label")
    assert counts(camera) == before
    page.click("Teach", "button")
    page.click("Relabel")
    page.sees(".warning", "2 stored examples got another label")
    assert counts(camera)["other"] == 2


def test_an_assumption_is_shown_before_teaching_and_can_be_overruled(page, write_files):
    crop = encode(np.random.default_rng(1).integers(0, 256, (40, 40, 3)))
    folder = write_files({"set/classes.txt": b"stop", "set/images/a.png": crop,
                          "set/labels/a.txt": b"0 0.5 0.5 1 1"})
    page.api.create("m", kind="photo")
    page.open("models/m/teach")
    page.choose(folder / "set")
    page.sees(".outcome table", "AssumedWhat1A box that fills its picture makes a crop")
    page.click("More options")
    page.script("arguments[0].value = 'frames';"
                "arguments[0].dispatchEvent(new Event('input', {bubbles: true}))",
                page.field("Reading of annotations"))
    page.sees(".preview", "1 example and 1 frame")
    assert page.texts(".outcome table") == []


def test_a_take_back_counts_only_what_will_go(page, signs):
    signs.train(parts=as_parts({**examples(), "late": examples("noisy")["stop"]}))
    page.open("models/signs/teach")
    page.click("Take back…", ".batches li:last-child button")
    page.sees("dialog", "0 patterns will be gone")
    page.click("Take back")
    page.count(".batches li", 1)
    assert signs.show()["pattern_count"] == 13


def test_a_label_that_is_gone_no_longer_filters_the_gallery(page, signs):
    page.open("models/signs/teach")
    page.click("danger1")
    page.click("Show all")
    page.click("stop1")
    page.count(".tile", 1)
    page.click(None, ".tile")
    page.type("Label", "halt" + Keys.ENTER)
    page.count(".tile", 12)
    page.sees("h2", "All patterns")


def test_39000_examples_cost_what_two_pages_do(page):
    def cost_of_browsing(size):
        model = page.api.create(kind="hamming", input={"width": 8, "height": 8})
        inputs = as_inputs(random_bits(1, size, 64), range(size))  # as many labels, the worst case
        for start in range(0, size, size // 4):
            model.train(inputs[start:start + size // 4])
        page.open(f"models/{model.name}/teach")
        page.sees(".tile", "#1")
        page.click("Next", "[aria-label='Pages of patterns'] button")
        page.sees(".tile", "#37")
        page.settle()
        assert page.is_in_sight(".tile")
        return page.script("""
            const calls = performance.getEntriesByType("resource")
                .filter((entry) => entry.name.includes("/v1/"));
            return {requests: calls.length, nodes: document.querySelectorAll("*").length,
                    bytes: calls.reduce((sum, call) => sum + call.decodedBodySize, 0)};
        """)

    small, large = cost_of_browsing(80), cost_of_browsing(39000)
    assert (large["requests"], large["nodes"]) == (small["requests"], small["nodes"])
    assert large["requests"] == 6  # the kinds, the model, its labels and batches, and two pages
    assert large["bytes"] < small["bytes"] + 100


def test_cluster_name_and_recall(page):
    model = page.api.create("groups", kind="art1")
    page.open("models/groups")
    page.click("Use the example signs")
    page.click("Cluster")
    page.sees(".success", "Placed 12 inputs")
    clusters = model.listed("clusters")
    page.count(".tile", len(clusters))
    page.count(".results canvas", 12)
    page.sees(".tile", f"#0 · {clusters[0]['count']} input")
    page.click(None, ".tile")
    page.type("Name", "round")
    page.click("Save name")
    page.sees(".tile", "round")
    page.sees(".results", "Cluster #0: round")
    page.click(None, "li:last-child > .tile")
    page.click("Drop…")
    page.click("Drop")
    page.sees(".results", "In a dropped cluster")
    page.click("Download CSV")
    saved = csv.DictReader(io.StringIO(page.downloaded("groups-clusters.csv").decode("utf-8-sig")))
    assert {(row["cluster"], row["label"]) for row in saved} == {("", "")} | {
        (str(each["id"]), each["label"] or "") for each in model.listed("clusters")}
    page.tab("Recall")
    page.sees(".result", "round")
    page.sees("table", "resonance")


def test_typed_vectors(page):
    groups = page.api.create("groups", kind="art2", input={"length": 3})
    page.open("models/groups")
    page.paste("Vectors, one a line", "w,h,d,id\n5,.2,.1,=a\n5,.3,.1,b\n\n.1,.2,4,c")
    assert "cluster?until=stable" in page.curl()
    page.click("Cluster")
    page.count(".tile", 2)
    page.click("Download CSV")
    saved = csv.DictReader(io.StringIO(page.downloaded("groups-clusters.csv").decode("utf-8-sig")))
    assert [(row["id"], row["row"], row["cluster"]) for row in saved] == [
        ("'=a", "5,.2,.1,=a", "0"), ("b", "5,.3,.1,b", "0"), ("c", ".1,.2,4,c", "1")]
    page.type("Vectors, one a line", "1 2 3 4")
    page.click("Cluster")
    page.find("[role=alert]")
    assert [cluster["count"] for cluster in groups.listed("clusters")] == [2, 1]

    codes = page.api.create("codes", kind="hamming", input={"length": 4})
    page.open("models/codes")
    page.type("Vectors, one a line", "1100 far left\n0011,7")
    page.click("Teach", "button")
    page.count(".tile", 2)
    assert counts(codes) == {"far left": 1, "7": 1}
    page.click("Recall")
    page.sees(".result", "far left")
