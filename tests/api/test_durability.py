"""kill -9 at random moments. $KILLS says how often; `make test-kills` makes it 200."""
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

from harness import zoo
from harness.daemon import SANITIZE
from harness.writer import Writer

KILLS = int(os.environ.get("KILLS", 4 if SANITIZE else 10))
LONGEST_LIFE_SECONDS = 0.6 if SANITIZE else 0.25


def check_against_twin(writer, survivor, twin):
    """The twin is never killed. Returns whether an unanswered request had taken effect."""
    for request, status in writer.answered:
        assert twin.request(*request, check=False).status == status, request[:2]
    found = writer.states(survivor)
    if found == writer.states(twin):
        return False
    assert writer.unanswered, f"{writer.kind} has lost an acknowledged change"
    twin.request(*writer.unanswered, check=False)
    assert found == writer.states(twin), f"{writer.unanswered[:2]} is neither done nor undone"
    return True


def test_kills_lose_nothing_acknowledged_and_leave_no_part_of_a_batch(start_daemon):
    victim, twin = start_daemon(), start_daemon()
    writers = [Writer(kind) for kind in zoo.KINDS]
    lives = random.Random(1)
    answered = interrupted = landed = 0
    with ThreadPoolExecutor(len(writers)) as pool:
        for _ in range(KILLS):
            running = [pool.submit(writer.run_until_cut_off, victim.client()) for writer in writers]
            time.sleep(lives.uniform(0.02, LONGEST_LIFE_SECONDS))
            victim.kill()
            for future in running:
                future.result()
            victim.start()
            landed += sum(pool.map(lambda each: check_against_twin(each, victim.api, twin.api),
                                   writers))
            answered += sum(len(writer.answered) for writer in writers)
            interrupted += sum(writer.unanswered is not None for writer in writers)
            newest = victim.api.create(**zoo.settings("hamming")).show()["revision"]
            assert newest > max(writer.revision for writer in writers)
    print(f"{KILLS} kills: {answered} changes answered, {interrupted} cut off, {landed} kept")
    assert answered and interrupted


def test_a_retry_after_a_kill_does_not_learn_twice(daemon):
    model = daemon.api.create(**zoo.settings("art2"))
    body, key = zoo.lesson("art2", 0), {"Idempotency-Key": "first"}
    first = model.cluster(body, headers=key)
    before = zoo.state(model, "art2")
    daemon.restart(kill=True)
    assert model.cluster(body, headers=key) == first
    assert zoo.state(model, "art2") == before


def test_the_revision_of_a_deleted_model_is_never_given_again(daemon):
    model = daemon.api.create(**zoo.settings("hamming"))
    revision = model.show()["revision"]
    model.delete().ok(204)
    daemon.restart(kill=True)
    assert daemon.api.create(model.name, **zoo.settings("hamming")).show()["revision"] > revision
