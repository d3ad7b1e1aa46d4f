"""Requests sent with `Prefer: respond-async`: progress, results, cancelling and interruption."""
import functools
import time

import numpy as np
import pytest

from harness.client import PATIENCE_SECONDS
from harness.crops import archive, crops
from harness.pictures import as_parts, examples, tar
from harness.watch import wait_until, write_lock

ASYNC = {"Prefer": "respond-async"}


@functools.cache
def long_lesson():
    """So many pictures that a test can act while they are being read, or fitted."""
    pixels = np.random.default_rng(1).integers(0, 256, (6000, 24 * 24 * 3), np.uint8)
    return tar({f"{number % 20}/{number}.ppm": b"P6 24 24 255\n" + row.tobytes()
                for number, row in enumerate(pixels)})


def submit(model, action, body, **options):
    reply = model.post(action, body, headers=ASYNC, **options)
    job = reply.ok(202)
    assert reply.headers["Location"] == f"/v1/jobs/{job['id']}"
    assert reply.headers["Preference-Applied"] == "respond-async"
    return reply.headers["Location"]


def reports(api, location):
    """Yields the job as it is shown, again and again, the last time as it ended."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        job = api.get(location).ok()
        yield job
        if job["status"] not in ("queued", "running"):
            return
        time.sleep(0.01)
    raise TimeoutError(job)


def has_begun(progress):
    return progress["done"] > 0


def is_fitting(progress):
    return progress["done"] > 0 and progress["stage"] != "reading"


def train_until(model, is_time):
    location = submit(model, "/train", long_lesson())
    job = next(job for job in reports(model.client, location) if is_time(job["progress"]))
    assert job["status"] == "running"
    return location


def state(model):
    return model.show(), model.listed("patterns"), model.recall(examples()["stop"])


def small_model(api):
    model = api.create(kind="photo")
    model.train(archive(crops(1, seed=1)))
    return model


def test_a_job_reports_progress_and_then_the_reply_that_the_request_would_get(api):
    dataset = archive(crops(25, seed=1))
    model, twin = api.create(kind="photo"), api.create(kind="photo")
    *meanwhile, job = reports(api, submit(model, "/train", dataset))

    progress = [each["progress"] for each in meanwhile if each["status"] == "running"]
    assert all(0 <= each["done"] <= each["total"] for each in progress)
    assert len({(each["stage"], each["done"]) for each in progress}) > 1
    assert all("result" not in each for each in meanwhile)

    assert (job["status"], job["http_status"]) == ("done", 200)
    assert job["result"] == {**twin.train(dataset), "revision": model.show()["revision"]}
    assert api.get(f"/v1/jobs/{job['id']}").ok() == job


@pytest.mark.parametrize("action", ["/recall", "/evaluate"])
def test_reading_may_be_a_job_too(api, action):
    model = api.create()
    model.train(parts=as_parts(examples()))
    parts = as_parts(examples("noisy"))
    job = api.await_job(submit(model, action, None, parts=parts))
    assert job["result"] == model.post(action, parts=parts).ok()


def test_a_failed_job_gives_the_error_and_stores_nothing(api):
    model = small_model(api)
    before = state(model)
    dataset = archive([*crops(25, seed=1), ("stop", examples()["stop"][:-200])])
    job = api.await_job(submit(model, "/train", dataset))
    assert (job["status"], job["http_status"], job["code"]) == ("failed", 400, "invalid_picture")
    assert "stop/300.png" in job["error"] and "result" not in job
    assert state(model) == before


@pytest.mark.parametrize("is_time", [has_begun, is_fitting])
def test_a_cancelled_training_stores_nothing(daemon, is_time):
    model = small_model(daemon.api)
    before = state(model)
    location = train_until(model, is_time)
    assert state(model) == before
    assert daemon.api.delete(location).ok()["status"] == "cancelled"
    assert daemon.api.await_job(location)["code"] == "cancelled"

    # This waits its turn behind the job, and stores nothing itself.
    assert model.train(archive(crops(1, seed=1)))["added"] == 0
    assert state(model) == before
    daemon.restart()
    assert state(model) == before


@pytest.mark.parametrize("is_time, kill", [(has_begun, True), (is_fitting, True),
                                           (has_begun, False)])
def test_an_interrupted_training_stores_nothing(daemon, is_time, kill):
    model = small_model(daemon.api)
    before = state(model)
    location = train_until(model, is_time)
    daemon.restart(kill=kill)
    assert state(model) == before
    daemon.api.get(location).fails(404, "not_found")
    assert model.train(examples()["stop"], label="stop")["pattern_count"] == 13


def test_a_jobs_result_is_the_reply_that_was_not_waited_for(daemon):
    api, stop = daemon.api, examples()["stop"]
    model = api.create()
    with write_lock(daemon):
        location = submit(model, "/train", stop, label="stop")
        api.get(location + "/result").fails(409, "job_unfinished")
    assert api.await_job(location)["result"] == api.get(location + "/result").ok()

    for action, body in ("/recall", stop), ("/train?label=stop", b"\x89PNG\r\n\x1a\n no more"):
        location = submit(model, action, body)
        api.await_job(location)
        later, direct = api.get(location + "/result"), model.post(action, body)
        assert (later.status, later.type, later.body) == (direct.status, direct.type, direct.body)
        assert later.headers["ETag"] == direct.headers["ETag"]
    api.get("/v1/jobs/none/result").fails(404, "not_found")


def test_cancelling_a_job_that_is_done_undoes_nothing(api):
    model = api.create()
    location = submit(model, "/train", examples()["stop"], label="stop")
    job = api.await_job(location)
    assert api.delete(location).ok() == job
    assert model.show()["pattern_count"] == 1


def test_jobs_on_one_model_go_in_order_and_hold_up_no_other(start_daemon):
    daemon = start_daemon("--workers", 2)
    api = daemon.api
    busy, other = api.create(kind="hamming"), api.create(kind="hamming")
    locations = []
    with write_lock(daemon):
        for label, png in list(examples().items())[:8]:
            locations.append(submit(busy, "/train", png, label=label))
            wait_until(lambda: api.get(locations[-1]).ok()["progress"]["stage"])
        assert other.export()
    ids = [api.await_job(each)["result"]["patterns"][0]["id"] for each in locations]
    assert ids == list(range(1, 9))
