"""Default settings on public data. `make check-data` runs these, and prints what they measure."""
import numpy as np
import pytest

from harness import reference
from harness.models import taught
from harness.pictures import as_inputs, as_parts, flip, ink, png, random_bits, to_bits
from harness.png_reader import grey_on_white

pytestmark = pytest.mark.data


def files(folder, pattern):
    return {path.stem: path.read_bytes() for path in sorted(folder.glob(pattern))}


def as_files(rows):
    return [("image", "x.png", png(bits)) for bits in rows]


def table(path):
    """The features and the labels of a UCI file."""
    rows = np.array([line.split(",") for line in path.read_text().split()])
    return rows[:, :-1].astype(float), rows[:, -1]


@pytest.fixture(scope="module")
def pictograms(api, data):
    model = taught(api, pictures=files(data / "pictograms", "*.png"))
    assert model.show()["stable"] == 43
    return model


def noisy_copies(model, noise, trials):
    """(label, clean bits, noisy bits) for each trial of each stored pattern."""
    rng = np.random.default_rng(1)
    return [(pattern["label"], to_bits(pattern["bits"]), flip(to_bits(pattern["bits"]), noise, rng))
            for pattern in model.listed("patterns", include="bits") for _ in range(trials)]


def test_pictograms_with_30_percent_flipped_are_named_and_restored(pictograms):
    labels, clean, noisy = zip(*noisy_copies(pictograms, 0.3, 20))
    results = pictograms.recall(parts=as_files(noisy), include="image", check=False)
    named = np.mean([result["label"] == label for result, label in zip(results, labels)])
    overlaps = np.array([reference.overlap(bits, ink(result["image"]))
                         for result, bits in zip(results, clean, strict=True)])
    print(f"\npictograms, {len(results)} PNGs with 30% flipped: {named:.2%} named, mean overlap "
          f"{overlaps.mean():.5f}, {np.mean(overlaps == 1):.2%} restored")
    assert named >= 0.99 and overlaps.mean() >= 0.998 and np.mean(overlaps == 1) >= 0.85


def test_noise_and_blank_pictures_are_no_pictogram(pictograms):
    noise = [random_bits(seed, 2500, density=seed / 1000) for seed in range(1001)]
    results = pictograms.recall(parts=as_files(noise), check=False)
    print(f"\npictograms, noise: the best score is {max(r['score'] for r in results):.3f}")
    assert {result["label"] for result in results} == {None}


def test_every_valid_pngsuite_file_gives_the_right_bits(api, data):
    valid = files(data / "pngsuite", "[!x]*.png")
    assert len(valid) == 161
    for name, file in valid.items():
        grey = grey_on_white(file)
        for threshold in 40, 128, 215:
            model = api.create(kind="hamming", input={
                "width": grey.shape[1], "height": grey.shape[0], "threshold": threshold})
            model.train(file, label=name)
            bits = to_bits(model.get("/patterns/1").ok()["bits"])
            margins = threshold - 0.5 - grey.ravel()
            # Rounding to whole levels may tip a pixel that lies on the threshold.
            assert np.all(abs(margins[bits != (margins > 0)]) < 1), name
    print(f"\nPngSuite: {len(valid)} valid files are right at three thresholds")


def test_every_invalid_pngsuite_file_is_refused_with_its_cause(api, data):
    causes = {"xc1": "color type", "xc9": "color type", "xcr": "signature", "xcs": "CRC",
              "xd0": "bit depth", "xd3": "bit depth", "xd9": "bit depth", "xdt": "IEND",
              "xhd": "CRC", "xlf": "signature", "xs1": "signature", "xs2": "signature",
              "xs4": "signature", "xs7": "signature"}
    model = api.create(kind="hamming")
    for name, file in files(data / "pngsuite", "x*.png").items():
        model.post("/train", file, label="x").fails(400, "invalid_picture", causes.pop(name[:3]))
    assert not causes and model.show()["pattern_count"] == 0


def test_all_eight_exif_orientations_give_one_picture(api, data):
    photographs = files(data / "exif", "*.jpg")
    model = api.create(kind="hamming", input={"width": 60, "height": 40})
    model.train(photographs["Landscape_1"], label="upright")
    scores = [result["score"] for result in model.recall(parts=as_parts(photographs))]
    print(f"\nEXIF: the least likeness to the upright photograph is {min(scores):.3f}")
    assert len(scores) == 8 and min(scores) > 0.97


def cluster_and_score(model, inputs, title):
    model.cluster(inputs, check=False)
    figures = model.evaluate(inputs)
    print(f"\n{title}: {figures['cluster_count']} clusters, purity {figures['purity']:.3f}, "
          f"{figures['unknown_rate']:.1%} unknown")
    assert figures["unknown_rate"] <= 0.1
    return figures["cluster_count"], figures["purity"]


def test_art1_finds_sensible_clusters_in_zoo(api, data):
    features, labels = table(data / "uci/zoo.data")
    legs = features[:, 12:13] == np.unique(features[:, 12])
    bits = np.hstack([np.delete(features, 12, axis=1), legs])
    model = api.create(kind="art1", input={"length": bits.shape[1]})
    count, purity = cluster_and_score(model, as_inputs(bits, labels), "art1, Zoo's 7 classes")
    assert 7 <= count <= 30 and purity >= 0.9


def test_art1_finds_sensible_clusters_among_the_pictograms(api, pictograms):
    labels, clean, _ = zip(*noisy_copies(pictograms, 0, 1))
    results = api.create(kind="art1").cluster(as_inputs(clean))
    cluster = {label: result["cluster"] for label, result in zip(labels, results)}
    count = len(set(cluster.values()))
    print(f"\nart1, 43 pictograms: {count} clusters")
    for number in range(count):
        print("   ", *(label for label in labels if cluster[label] == number))
    assert 5 <= count <= 30
    assert cluster["speed-50"] == cluster["speed-60"] != cluster["danger"] != cluster["stop"]


def test_art2_finds_sensible_clusters_in_iris(api, data):
    features, labels = table(data / "uci/iris.data")
    inputs = [{"vector": list(row), "label": label} for row, label in zip(features, labels)]
    model = api.create(kind="art2", input={"length": 4})
    count, purity = cluster_and_score(model, inputs, "art2, Iris's 3 species")
    assert 3 <= count <= 8 and purity >= 0.85
