"""A small HTTP client for the tests."""
import functools
import http.client
import json
import select
import threading
import time
import uuid
from urllib.parse import quote, urlencode, urlsplit

from harness import contract

PATIENCE_SECONDS = 300


def multipart(parts):
    """Returns (body, content type) for (field, text) and (field, file name, bytes) parts."""
    boundary = uuid.uuid4().hex
    body = b""
    for field, *rest in parts:
        name = f'; filename="{rest[0]}"' if len(rest) == 2 else ""
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{field}"{name}\r\n\r\n'
        content = rest[-1].encode() if isinstance(rest[-1], str) else rest[-1]
        body += head.encode() + content + b"\r\n"
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"


def _query(parameters):
    def text(value):
        return str(value).lower() if isinstance(value, bool) else value

    return urlencode([(name, text(item)) for name, value in parameters.items()
                      for item in (value if isinstance(value, list) else [value])], quote_via=quote)


class Reply:
    def __init__(self, status, headers, body):
        self.status = status
        self.headers = headers
        self.body = body
        self.type = headers.get("Content-Type", "").partition(";")[0]

    def __repr__(self):
        return f"<{self.status} {self.body[:600]!r}>"

    @functools.cached_property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        return self.body.decode()

    def ok(self, status=200):
        """Asserts the status. Returns the JSON, or the bytes of any other body."""
        assert self.status == status, self
        return self.json if self.type == "application/json" else self.body

    def fails(self, status, code, *words):
        """Asserts the error, and that its message holds each of `words`. Returns the message."""
        assert (self.status, self.json.get("code")) == (status, code), self
        message = self.json["error"]
        assert all(word in message for word in words), f"{message!r} lacks one of {words}"
        return message


class Verbs:
    """get, put, post, patch and delete, for a class that has request()."""

    def get(self, path="", **options):
        return self.request("GET", path, **options)

    def put(self, path="", body=None, **options):
        return self.request("PUT", path, body, **options)

    def post(self, path="", body=None, **options):
        return self.request("POST", path, body, **options)

    def patch(self, path="", body=None, **options):
        return self.request("PATCH", path, body, **options)

    def delete(self, path="", **options):
        return self.request("DELETE", path, **options)


class Client(Verbs):
    """Keeps one connection for each thread. Unless `check` is off, holds replies to the spec."""

    def __init__(self, url, key=None, tls=None, check=True):
        self.url = url
        self.key = key
        self.tls = tls
        self.check = check
        self._connections = {}

    def move_to(self, url):
        self.close()
        self.url = url

    def close(self):
        while self._connections:
            self._connections.popitem()[1].close()

    def request(self, method, path, body=None, *, parts=None, headers=None, check=None, **query):
        """Sends a dict or list as JSON, `parts` as multipart, and any other body as it is.

        Other keywords are query parameters; a list repeats one.
        """
        sent = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if parts is not None:
            body, sent["Content-Type"] = multipart(parts)
        elif isinstance(body, (dict, list)):
            body, sent["Content-Type"] = json.dumps(body), "application/json"
        target = path + ("&" if "?" in path else "?") + _query(query) if query else path
        reply = self._exchange(method, target, body.encode() if isinstance(body, str) else body,
                               {**sent, **(headers or {})})
        if self.check if check is None else check:
            contract.check(method, path.partition("?")[0], reply)
        return reply

    def model(self, name):
        """A handle on the model of that name, which need not exist."""
        return Model(self, name)

    def create(self, name=None, **settings):
        """Creates a model, by default under a name that no other has."""
        model = self.model(name or unique_name())
        model.put(body=settings).ok(201)
        return model

    def await_job(self, location):
        """Returns a job as it is shown once it has ended."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            job = self.get(location).ok()
            if job["status"] not in ("queued", "running"):
                return job
            time.sleep(0.01)
        raise TimeoutError(job)

    def _exchange(self, method, target, body, headers):
        connection = self._connections.pop(threading.get_ident(), None) or self._connect()
        if connection.sock and _hung_up(connection.sock):
            connection.close()
        try:
            connection.request(method, target, body, headers)
            response = connection.getresponse()
            reply = Reply(response.status, response.headers, response.read())
        except BaseException:
            connection.close()
            raise
        self._connections[threading.get_ident()] = connection
        return reply

    def _connect(self):
        url = urlsplit(self.url)
        if url.scheme == "https":
            return http.client.HTTPSConnection(url.netloc, timeout=PATIENCE_SECONDS,
                                               context=self.tls)
        return http.client.HTTPConnection(url.netloc, timeout=PATIENCE_SECONDS)


def _hung_up(idle_socket):
    poll = select.poll()
    poll.register(idle_socket, select.POLLIN)
    return bool(poll.poll(0))


def unique_name():
    return "m" + uuid.uuid4().hex[:12]


class Model(Verbs):
    """Requests under /v1/models/NAME.

    The verbs take the rest of the path and return the Reply. The named methods insist on success
    and return what matters of it; in them, a list is the `inputs` of a JSON body.
    """

    def __init__(self, client, name):
        self.client = client
        self.name = name
        self.path = f"/v1/models/{name}"

    def request(self, method, path, body=None, **options):
        return self.client.request(method, self.path + path, body, **options)

    def show(self):
        return self.get().ok()

    def train(self, body=None, **options):
        return self._send("/train", body, options)

    def recall(self, body=None, **options):
        return self._send("/recall", body, options)["results"]

    def cluster(self, body=None, **options):
        return self._send("/cluster", body, options)["results"]

    def evaluate(self, body=None, **options):
        return self._send("/evaluate", body, options)

    def export(self):
        return self.get("/export").ok()

    def listed(self, what, **query):
        """All the "patterns", "clusters" or "labels", however many pages they fill."""
        page = self.get(f"/{what}", **query).ok()
        items = page[what]
        while page["next_cursor"] is not None:
            page = self.get(f"/{what}", cursor=page["next_cursor"], **query).ok()
            items += page[what]
        return items

    def _send(self, action, body, options):
        return self.post(action, {"inputs": body} if isinstance(body, list) else body,
                         **options).ok()
