"""A client that makes seeded random changes of every sort to two models of one kind."""
import http.client
import random

from harness import frames, zoo
from harness.pictures import b64, examples
from harness.watch import wait_until

BATCH = {"hopfield": 3, "hamming": 200, "photo": 2, "art1": 30, "art2": 200}
RING = (b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10">'
        b'<circle cx="5" cy="5" r="4" fill="white" stroke="red"/></svg>')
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
        self.unanswered = None
        try:
            while True:
                self.step(api)
        except (ConnectionError, http.client.HTTPException):
            pass

    def states(self, api):
        """Of both models, once their refits have ended."""
        return [self._state(api.model(name)) for name in self.names]

    def _state(self, model):
        if self.kind == "photo":
            wait_until(lambda: not model.get(check=False).json.get("refit_pending"))
        state = zoo.state(model, self.kind)
        if not state or zoo.clusters(self.kind):
            return state
        lists = [[{**item, "taught_at": None} for item in model.listed(noun, check=False)]
                 for noun in ("batches", "frames")]
        found = model.post("/detect", frames.unannotated(0), min_score=0, check=False).json
        return *state, lists, found.get("results"), found.get("code")

    def _choose(self, api):
        kind, choose = self.kind, self.random
        model, other = map(api.model, choose.sample(self.names, 2))
        noun = zoo.entries_name(kind)
        page = model.get(f"/{noun}", limit=BATCH[kind] * MOST_BATCHES, check=False)
        if page.status == 404:
            return self._choose_creation(model, other)
        if page.ok()["next_cursor"] or choose.random() < 0.03:
            return "DELETE", model.path, None
        if kind == "photo" and choose.random() < 0.1:
            return "POST", f"{model.path}/train?background=true", frames.unannotated(
                choose.randrange(5))
        if not page.json[noun] or choose.random() < 0.5:
            return "POST", model.path + zoo.teaching_path(kind), self._choose_inputs()
        entry = choose.choice(page.json[noun])
        entry_path, label = f"{model.path}/{noun}/{entry['id']}", choose.choice(zoo.LABELS)
        setting = "vigilance" if zoo.clusters(kind) else "min_score"
        edits = [("PATCH", entry_path, {"label": label}),
                 ("DELETE", entry_path, None),
                 ("PATCH", model.path, {setting: choose.choice([0.5, 0.7, 0.9])}),
                 ("POST", f"{model.path}/rename", {"to": other.name, "replace": True})]
        if not zoo.clusters(kind):
            edits += [("DELETE", f"{model.path}/patterns?label=stop", None),
                      ("PATCH", f"{model.path}/patterns?label=stop", {"label": label}),
                      ("DELETE", f"{model.path}/patterns?batch={entry['batch']}", None)]
        if kind == "photo":
            kept = model.get("/frames", limit=2, check=False).json.get("frames", [])
            edits += [("DELETE", f"{model.path}/frames/{frame['id']}", None) for frame in kept]
        return choose.choice(edits)

    def _choose_creation(self, model, other):
        export = other.get("/export", check=False)
        ways = [("PUT", model.path, zoo.settings(self.kind))]
        if export.status == 200:
            ways += [("POST", f"{model.path}/import", export.body),
                     ("POST", f"{other.path}/copy", {"to": model.name})]
        return self.random.choice(ways)

    def _choose_inputs(self):
        """A photo model draws on few pictures, so that it is often taught the same one anew."""
        kind, choose = self.kind, self.random
        if kind != "photo":
            return zoo.teaching(kind, choose.randrange(1000), choose.randint(1, BATCH[kind]))
        if choose.random() < 0.1:
            drawing = b64(choose.choice([examples()["stop"], RING]))
            return {"inputs": [{"image": drawing, "label": choose.choice(zoo.LABELS)}]}
        if choose.random() < 0.5:
            crop, = zoo.inputs(kind, choose.randrange(4), 1)
            return {"inputs": [{**crop, "label": choose.choice(zoo.LABELS)}]}
        labels = {place: choose.choice([*zoo.LABELS, None])
                  for place in choose.sample(range(len(frames.PLACES)), choose.randint(1, 2))}
        return {"inputs": [frames.annotated(choose.randrange(4), labels)]}
