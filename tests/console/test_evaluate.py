"""Evaluation: the figures, the mistakes behind them, and the threshold."""
import io
import tarfile
import zipfile

import pytest

from harness.pictures import as_parts, examples, tar, zipped
from harness.watch import wait_until


def test_evaluate_draws_the_daemons_figures(page, signs, write_files):
    page.open("models/signs/evaluate")
    page.find(".stats")
    page.click("Numbers")
    page.count(".chart tbody tr", 11)
    noise, accuracy, *_ = page.texts(".chart tbody tr:nth-child(10) td")
    expected = signs.evaluate(noise=0.45, trials=20, seed=1)["accuracy"]
    assert (noise, float(accuracy[:-1])) == ("45%", pytest.approx(100 * expected, abs=0.06))

    folder = write_files({"stop.png": examples()["stop"], "danger.png": examples()["parking"]})
    page.choose(folder / "stop.png", folder / "danger.png")
    page.click("Evaluate", "button")
    page.sees(".stats", "Accuracy50%")
    page.sees("tr", "dangerparking1")


def test_clusters_have_an_accuracy_only_once_they_are_named(page):
    model = page.api.create("groups", kind="art1")
    model.cluster(parts=as_parts(examples()))
    scores = model.evaluate(parts=as_parts(examples()))
    page.open("models/groups/evaluate")
    page.click("Use the example signs")
    page.click("Evaluate", "button")
    page.sees(".stats", f"{scores['clusters_used']} of {scores['cluster_count']}")
    page.sees(".hint", "Accuracy needs named clusters")
    assert page.texts(".stats dt, main h3") == ["Clusters used", "Purity", "In no cluster"]

    model.patch("/clusters/0", {"label": "ahead-only"}).ok()
    page.click("Evaluate", "button")
    page.sees("h3", "Weakest labels")
    assert page.texts(".stats dt") == ["Clusters used", "Purity", "In no cluster", "Accuracy",
                                       "Unknown"]
    unnamed = sum(each["label"] is None for each in model.recall(parts=as_parts(examples())))
    share = f"{round(100 * unnamed / 12, 1):g}%"
    page.click(share, ".stats div:last-child .link")
    page.sees("h2", f"Given no name {unnamed}")


def test_labels_that_were_never_taught_are_told_apart(page, signs, write_files):
    files = {f"set/{label}/a.png": examples()["stop"] for label in ("stop", "halt", "arrêt")}
    page.open("models/signs/evaluate")
    page.choose(write_files(files) / "set")
    page.click("Evaluate", "button")
    page.sees(".stats", "Restored, of taught labels100%")
    page.sees(".warning", "2 of the 3 inputs have a label that the model lacks")


def mislabelled():
    signs = examples()
    return {"set/stop/a.png": signs["stop"], f"set/danger/{'é' * 60}.png": signs["parking"],
            "set/danger/b.png": signs["roundabout"], "set/other/c.png": signs["one-way"]}


def tar_in(format):
    def pack(files):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w", format=format) as archive:
            for path, content in files.items():
                member = tarfile.TarInfo(f"./{path}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        return packed.getvalue()

    return pack


def zip64(files):
    packed = io.BytesIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 1)
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, content in files.items():
                archive.writestr(path, content)
    return packed.getvalue()


def test_the_wrong_pictures_are_found_in_every_sort_of_archive(page, camera, write_files):
    packers = {"gnu.tar": tar_in(tarfile.GNU_FORMAT), "pax.tar": tar_in(tarfile.PAX_FORMAT),
               "a.tgz": lambda files: tar(files, "gz"), "a.zip": zipped, "64.zip": zip64}
    folder = write_files({name: pack(mislabelled()) for name, pack in packers.items()})
    page.open("models/camera/evaluate")
    for name in packers:
        page.choose(folder / name)
        page.click("Evaluate", "button")
        page.sees(".hint", f"On {name}")
        page.count(".mistakes canvas", 3)


def test_from_a_confusion_to_its_pictures_and_the_example_behind_it(page, camera, write_files):
    page.open("models/camera/evaluate")
    page.drop(write_files(mislabelled()) / "set")
    page.click("More options")
    page.type("Label that means unknown", "other")
    page.click("Evaluate", "button")
    page.sees(".stats", "Negatives unknown0%")
    page.click("1", "tr:has(> td:nth-child(2) bdi) .link")
    page.count(".mistakes > li", 1)

    page.tab("Teach")
    page.tab("Evaluate")
    page.count(".mistakes canvas, .mistakes img", 2)
    got = page.texts(".mistakes bdi")[-1]
    page.click(None, ".mistakes button")
    assert page.value("Label") == got
    page.type("Label", "danger")
    page.click("Relabel")
    page.sees(".warning", "has changed since these scores")

    page.choose(write_files({"bad/a.png": examples()["stop"][:200]}) / "bad")
    page.click("Evaluate", "button")
    page.find("[role=alert]")
    assert page.texts(".stats, .mistakes") == []


def test_the_suggested_threshold_is_applied(page, signs, write_files):
    files = {f"{name}/a.png": picture for name, picture in examples("noisy").items()}
    expected = signs.evaluate(tar(files))
    page.open("models/signs/evaluate")
    page.choose(write_files({"noisy.tar": tar(files)}) / "noisy.tar")
    page.click("Evaluate", "button")
    page.sees(".stats", f"In force{expected['min_score']:.4f}"
                        f"Suggested{expected['suggested_min_score']:.4f}")
    signs.patch(body={"max_sweeps": 50}).ok()
    page.click("Apply the suggestion")
    page.find("button", "Evaluate again")
    assert page.all("button", "Apply the suggestion") == []
    page.was_refused(412)
    page.click("Evaluate again")
    page.click("Apply the suggestion")
    page.sees(".stats", f"In force{expected['suggested_min_score']:.4f}")
    # "auto" may show as the same number, so the page cannot tell that the change has been made.
    wait_until(lambda: signs.show()["min_score"] == expected["suggested_min_score"])
