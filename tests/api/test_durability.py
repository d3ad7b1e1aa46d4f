"""kill -9 at random moments. $KILLS says how often, and $SEED chooses the changes."""
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

from harness import zoo
from harness.daemon import SANITIZE
from harness.watch import wait_until
from harness.writer import Writer

KILLS = int(os.environ.get("KILLS", 4 if SANITIZE else 10))
SEED = int(os.environ.get("SEED", 0))
LONGEST_LIFE_SECONDS = 0.3 if SANITIZE else 0.06
PHOTO_PERIOD = 10  # its changes take a hundred times as long, so it has every tenth kill to itself


def next_batch(api, request):
    """A training that learns nothing shows only in this: it uses up a batch's number."""
    is_training = request and "/train" in request[1]
    return is_training and api.request(*request, dry_run=True, check=False).json.get("batch")


def check_against_twin(writer, survivor, twin):
    """The twin is never killed. Returns whether an unanswered request had taken effect."""
    while writer.answered:
        request, status = writer.answered.pop(0)
        assert twin.request(*request, check=False).status == status, request[:2]
    found = writer.states(survivor)
    if (found == writer.states(twin)
            and next_batch(survivor, writer.unanswered) == next_batch(twin, writer.unanswered)):
        return False
    assert writer.unanswered, f"{writer.kind} has lost an acknowledged change"
    twin.request(*writer.unanswered, check=False)
    assert found == writer.states(twin), f"{writer.unanswered[:2]} is neither done nor undone"
    return True


def live_a_while(writers, chance):
    """Long enough for some changes, however slow they are, and then for part of another."""
    started, steps = time.monotonic(), chance.randint(1, 3)
    wait_until(lambda: sum(len(writer.answered) for writer in writers) >= steps)
    time.sleep(chance.uniform(0, max(LONGEST_LIFE_SECONDS, (time.monotonic() - started) / steps)))


def test_kills_lose_nothing_acknowledged_and_leave_no_part_of_a_batch(start_daemon):
    victim, twin = start_daemon(), start_daemon()
    quick = [Writer(kind, SEED) for kind in zoo.KINDS if kind != "photo"]
    slow = [Writer("photo", SEED)]
    chance = random.Random(SEED)
    answered = interrupted = landed = 0
    with ThreadPoolExecutor(len(quick)) as pool:
        for number in range(KILLS):
            writers = slow if number % PHOTO_PERIOD == 1 else quick
            running = [pool.submit(writer.run_until_cut_off, victim.client()) for writer in writers]
            try:
                live_a_while(writers, chance)
            finally:
                victim.kill()
                for future in running:
                    future.result()
            victim.start()
            answered += sum(len(writer.answered) for writer in writers)
            interrupted += sum(writer.unanswered is not None for writer in writers)
            landed += sum(check_against_twin(writer, victim.api, twin.api) for writer in writers)
            newest = victim.api.create(**zoo.settings("hamming"))
            assert newest.show()["revision"] > max(writer.revision for writer in quick + slow)
            newest.delete().ok(204)
    for writer in quick + slow:
        assert writer.states(victim.api) == writer.states(twin.api)
    print(f"{KILLS} kills: {answered} changes answered, {interrupted} cut off, {landed} kept")
    assert answered and interrupted


def test_a_retry_after_a_kill_does_not_learn_twice(daemon):
    model = daemon.api.create(**zoo.settings("art2"))
    body, key = zoo.teaching("art2", 0), {"Idempotency-Key": "first"}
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
