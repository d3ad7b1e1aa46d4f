"""Teaching, the gallery, and clusters."""
import numpy as np

from browser import shell
from harness.pictures import as_inputs, encode, examples, random_bits, tar, zipped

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
    for names, total in [(["stop.png", "danger.png"], 2), (["more"], 3)]:
        page.choose(*(folder / name for name in names))
        page.count(".success", 0)
        page.click("Teach", "button")
        page.count(".tile", total)

    page.choose(folder / "set.zip")
    page.count(".success", 0)
    page.click("Teach", "button")
    page.sees("[role=alert]", 'picture lies in a folder named "ring"')
    page.select("Labels come from", "Each")
    page.click("Teach", "button")
    page.count(".tile", 4)
    assert set(counts(model)) == {"stop", "danger", "parking", "ring"}


def test_a_damaged_picture_is_named_and_nothing_is_stored(page, write_files):
    folder = write_files({"a.png": examples()["stop"], "b.png": examples()["danger"][:200]})
    model = page.api.create("m")
    page.open("models/m/teach")
    page.drop(folder / "a.png", folder / "b.png")
    page.click("Teach", "button")
    page.sees("[role=alert]", "b.png")
    assert model.show()["pattern_count"] == 0


def test_cancelling_a_job_stores_nothing(page, write_files):
    crops = np.random.default_rng(1).integers(0, 256, (4000, 16, 16, 3))
    archive = tar({f"{i % 40}/{i}.ppm": encode(crop, "PPM") for i, crop in enumerate(crops)})
    model = page.api.create("m", kind="photo")
    page.open("models/m/teach")
    page.choose(write_files({"crops.tar": archive}) / "crops.tar")
    page.script("""
        const working = document.querySelector("form .working");
        const cancelOnceRunning = () => /reading|fitting/.test(working.textContent) &&
            working.querySelector("button").click();
        new MutationObserver(cancelOnceRunning).observe(working, {childList: true, subtree: true});
    """)
    page.click("Teach", "button")
    page.sees(".outcome", "Cancelled")
    assert model.show()["pattern_count"] == 0


def test_relabel_forget_and_forget_a_label(page, signs):
    page.open("models/signs/teach")
    page.click("stop", ".tile bdi")
    page.type("Label", "danger")
    page.click("Relabel")
    page.click("danger2", ".chips button")
    page.count(".tile", 2)
    page.click("Forget all…")
    page.click("Forget")
    page.count(".tile", 10)
    page.click("parking", ".tile bdi")
    page.click("Forget…")
    page.click("Forget")
    page.count(".tile", 9)
    assert set(counts(signs)) == set(examples()) - {"stop", "danger", "parking"}


def test_39000_examples_cost_what_two_pages_do(page):
    def cost_of_browsing(size):
        model = page.api.create(kind="hamming", input={"width": 8, "height": 8})
        inputs = as_inputs(random_bits(1, size, 64), range(size))  # as many labels, the worst case
        for start in range(0, size, 10000):
            model.train(inputs[start:start + 10000])
        page.open(f"models/{model.name}/teach")
        page.sees(".tile", "#1")
        page.click("Next", "[aria-label='Pages of patterns'] button")
        page.sees(".tile", "#37")
        page.settle()
        return page.script("""
            const calls = performance.getEntriesByType("resource")
                .filter((entry) => entry.name.includes("/v1/"));
            return {requests: calls.length, nodes: document.querySelectorAll("*").length,
                    bytes: calls.reduce((sum, call) => sum + call.decodedBodySize, 0)};
        """)

    small, large = cost_of_browsing(80), cost_of_browsing(39000)
    assert (large["requests"], large["nodes"]) == (small["requests"], small["nodes"])
    assert large["requests"] == 4  # the model, its labels, and two pages
    assert large["bytes"] < small["bytes"] + 100


def test_cluster_name_and_recall(page):
    model = page.api.create("groups", kind="art1")
    page.open("models/groups")
    page.click("Use the example signs")
    page.click("Cluster")
    page.sees(".success", "Placed 12 inputs")
    clusters = model.listed("clusters")
    page.count(".tile", len(clusters))
    page.sees(".tile", f"#0 · {clusters[0]['count']} input")
    page.click(None, ".tile")
    page.type("Name", "round")
    page.click("Save name")
    page.sees(".tile", "round")
    page.click("Recall")
    page.sees(".verdict", "round")
    page.sees("table", "resonance")


def test_typed_vectors(page):
    groups = page.api.create("groups", kind="art2", input={"length": 3})
    page.open("models/groups")
    page.type("Vectors, one a line", "5.1, 0.2, 0.1, tall\n5 0.3 0.1\n\n0.1;0.2;4")
    page.click("Cluster")
    page.count(".tile", 2)
    page.type("Vectors, one a line", "1 2 3 4")
    page.click("Cluster")
    page.sees("[role=alert]", "wrong_length")
    assert [cluster["count"] for cluster in groups.listed("clusters")] == [2, 1]

    codes = page.api.create("codes", kind="hamming", input={"length": 4})
    page.open("models/codes")
    page.type("Vectors, one a line", "1100 far left\n0,0,1,1,7")
    page.click("Teach", "button")
    page.count(".tile", 2)
    assert counts(codes) == {"far left": 1, "7": 1}
    page.click("Recall")
    page.sees(".verdict", "far left")
