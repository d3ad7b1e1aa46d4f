"""A client that makes seeded random changes of every sort to two models of one kind."""
import http.client
import random

from harness import zoo

BATCH = {"hopfield": 3, "hamming": 200, "photo": 2, "art1": 30, "art2": 200}
MOST_BATCHES = 5  # beyond which it starts afresh, so that no step grows slow


class Writer:
    def __init__(self, kind, seed=0):
        self.kind = kind
        self.names = [kind, f"{kind}-spare"]
        self.random = random.Random(f"{kind} {seed}")
        self.answered = []  # (request, status)
        self.unanswered = None
        self.revision = 0  # the highest that it was told of

    def step(self, api):
        self.unanswered = request = self._choose(api)
        reply = api.request(*request, check=False)
        assert reply.status < 500, (request[:2], reply)
        self.answered.append((request, reply.status))
        self.unanswered = None
        self.revision = max(self.revision, int(reply.headers.get("ETag", "0").strip('"')))

    def run_until_cut_off(self, api):
        self.answered, self.unanswered = [], None
        try:
            while True:
                self.step(api)
        except (ConnectionError, http.client.HTTPException):
            pass

    def states(self, api):
        return [zoo.state(api.model(name), self.kind) for name in self.names]

    def _choose(self, api):
        kind, choose = self.kind, self.random
        model, other = map(api.model, choose.sample(self.names, 2))
        noun = zoo.entries_name(kind)
        page = model.get(f"/{noun}", limit=BATCH[kind] * MOST_BATCHES, check=False)
        if page.status == 404:
            export = other.get("/export", check=False)
            if export.status == 200 and choose.random() < 0.5:
                return "POST", f"{model.path}/import", export.body
            return "PUT", model.path, zoo.settings(kind)
        if page.ok()["next_cursor"] or choose.random() < 0.03:
            return "DELETE", model.path, None
        if not page.json[noun] or choose.random() < 0.5:
            lesson = zoo.lesson(kind, choose.randrange(1000), choose.randint(1, BATCH[kind]))
            return "POST", model.path + zoo.lesson_path(kind), lesson
        entry = f"{model.path}/{noun}/{choose.choice(page.json[noun])['id']}"
        setting = "vigilance" if zoo.clusters(kind) else "min_score"
        edits = [("PATCH", entry, {"label": choose.choice(zoo.LABELS)}),
                 ("DELETE", entry, None),
                 ("PATCH", model.path, {setting: choose.choice([0.5, 0.7, 0.9])}),
                 ("POST", f"{model.path}/rename", {"to": other.name, "replace": True})]
        if not zoo.clusters(kind):
            edits.append(("DELETE", f"{model.path}/patterns?label=stop", None))
        return choose.choice(edits)
