"""What a new user does first: teach the example signs, and recall their noisy copies."""
from harness.pictures import as_parts, examples


def test_noisy_signs_are_restored_before_and_after_a_restart(daemon):
    model = daemon.api.create("signs")
    model.train(parts=as_parts(examples()))
    before = model.recall(parts=as_parts(examples("noisy")))
    assert [result["label"] for result in before] == list(examples("noisy"))
    assert all(result["restored"] for result in before)

    daemon.restart(kill=True)
    assert model.recall(parts=as_parts(examples("noisy"))) == before
