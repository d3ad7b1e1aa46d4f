"""Each model's background fit is its own: it holds up no other, and ends with its model."""
import time

from harness import frames
from harness.models import settled
from harness.pictures import as_parts, b64, examples
from harness.watch import cpu_seconds, wait_until


def fitting(daemon):
    """A model whose detector, which takes long to fit, is under way."""
    model = daemon.api.create(kind="photo")
    assert model.train(parts=as_parts(examples()))["refit_pending"]
    start = cpu_seconds(daemon)
    wait_until(lambda: cpu_seconds(daemon) > start + 0.2)
    return model


def test_a_long_refit_holds_up_no_short_one(start_daemon):
    daemon = start_daemon("--workers", 1)
    small = daemon.api.create(kind="photo")
    large = fitting(daemon)
    small.train(examples()["stop"], label="stop")
    settled(small)
    assert large.show()["refit_pending"]


def test_a_restart_does_not_wait_for_a_first_detector(start_daemon):
    daemon = start_daemon("--workers", 1)
    model = fitting(daemon)
    daemon.restart(kill=True)
    assert model.recall(examples()["stop"])[0]["label"] == "stop"
    assert model.show()["refit_pending"]


def test_evaluate_waits_for_the_detector_only_if_it_is_given_a_frame(start_daemon):
    daemon = start_daemon("--workers", 1)
    model = fitting(daemon)
    crop = {"image": b64(examples()["stop"]), "label": "stop"}
    assert model.evaluate([crop], min_size=20)["accuracy"] == 1
    assert model.show()["refit_pending"]
    inputs = [crop, frames.annotated(0, {0: "stop"})]
    job = model.post("/evaluate", {"inputs": inputs},
                     headers={"Prefer": "respond-async"}).headers["Location"]
    wait_until(lambda: '"stage":"waiting"' in daemon.api.get(job).text)
    assert daemon.api.await_job(job)["status"] == "done"
    assert daemon.api.get(f"{job}/result").ok() == model.evaluate(inputs)


def test_deleting_a_model_ends_its_refit(start_daemon):
    daemon = start_daemon("--workers", 1)
    model = fitting(daemon)
    model.delete().ok(204)
    start = cpu_seconds(daemon)

    def is_at_rest():
        before = cpu_seconds(daemon)
        time.sleep(0.5)
        return cpu_seconds(daemon) == before

    wait_until(is_at_rest)
    after_deleting = cpu_seconds(daemon) - start
    model = fitting(daemon)
    start = cpu_seconds(daemon)
    wait_until(lambda: cpu_seconds(daemon) > start + 2 * after_deleting)
    assert model.show()["refit_pending"]
