"""Keys, foreign web pages, and TLS."""
import re
import socket
import ssl
import subprocess
import warnings

import pytest

from harness import contract, zoo
from harness.daemon import Daemon, run

WRITE_KEY, READ_KEY = "write-4f1c9a7e", "read-83b2d605"
KEYS = {"ENGRAM_API_KEY": WRITE_KEY, "ENGRAM_READ_KEY": READ_KEY}
ROUTES = [(method, template) for method, template, _ in contract.operations()]

# Written out here, apart from the daemon and the spec, so that a new route needs the write key
# until someone decides otherwise. A job that writes is guarded by its own test.
OPEN = re.compile(r"GET /(|healthz|readyz|openapi\.yaml|console/.*|v2/health/(live|ready))")
READS = re.compile(r"GET .*|POST .*/(recall|detect|survey|audit|discover|evaluate|infer|index)"
                   r"|DELETE /v1/jobs/{id}")


def needed(method, template):
    route = f"{method} {template}"
    return "none" if OPEN.fullmatch(route) else "read" if READS.fullmatch(route) else "write"


def call(client, method, template, **options):
    return client.request(method, re.sub(r"{\w+}", "1", template), **options)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("guarded"), env=KEYS) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def replica(tmp_path_factory, guarded):
    with Daemon(tmp_path_factory.mktemp("replica"), "--read-only", env=KEYS,
                database=guarded.database) as daemon:
        yield daemon


@pytest.mark.parametrize("method, template", ROUTES)
def test_every_route_asks_for_the_right_key(guarded, replica, method, template):
    def status(key, daemon=guarded):
        found = call(daemon.client(key, check=False), method, template).status
        return found if found in (401, 403) else "admitted"

    keys = [None, "wrong", READ_KEY, WRITE_KEY]
    assert [status(key) for key in keys] + [status(WRITE_KEY, replica)] == {
        "none": ["admitted"] * 5,
        "read": [401, 401, "admitted", "admitted", "admitted"],
        "write": [401, 401, 403, "admitted", 403],
    }[needed(method, template)]


def test_the_spec_says_which_routes_need_no_key():
    for method, template, operation in contract.operations():
        assert (operation.get("security") == []) == (needed(method, template) == "none"), template


@pytest.mark.parametrize("header", [
    "", "Bearer", "Bearer ", WRITE_KEY, f"Basic {WRITE_KEY}", f"Bearer {WRITE_KEY[:-1]}",
    f"Bearer {WRITE_KEY}0", f"Bearer {WRITE_KEY.upper()}", f"Bearer {WRITE_KEY} {READ_KEY}"])
def test_a_near_miss_is_no_key(guarded, header):
    reply = guarded.client().get("/v1/models", headers={"Authorization": header})
    assert WRITE_KEY[:-1] not in reply.fails(401, "unauthorized", "Authorization: Bearer")
    assert reply.headers["WWW-Authenticate"].startswith("Bearer")


@pytest.mark.parametrize("method, path", [
    ("HEAD", "/v1/models"), ("GET", "/no/such/route"), ("OPTIONS", "/v1/models"),
    ("GET", "//v1/models"), ("GET", "/healthz/../v1/models"), ("GET", "/v1/%6dodels"),
    ("GET", f"/v1/models?key={WRITE_KEY}")])
def test_no_other_spelling_gets_past_the_key(guarded, method, path):
    assert guarded.client(check=False).request(method, path).status == 401


def test_the_read_key_cannot_cancel_a_job_that_writes(guarded):
    model = guarded.api.create(**zoo.settings("hamming"))
    job = model.post("/train", zoo.teaching("hamming", 0), headers={"Prefer": "respond-async"})
    guarded.client(READ_KEY).delete(job.headers["Location"]).fails(403, "forbidden")


def test_keys_come_from_files_as_editors_save_them(start_daemon, tmp_path):
    (tmp_path / "write").write_bytes(b"\xef\xbb\xbf" + WRITE_KEY.encode() + b"\r\n")
    (tmp_path / "read").write_text(READ_KEY + "\n")
    daemon = start_daemon(env={"ENGRAM_API_KEY_FILE": tmp_path / "write",
                               "ENGRAM_READ_KEY_FILE": tmp_path / "read"})
    daemon.client(WRITE_KEY).create("signs", kind="hamming")
    daemon.client(READ_KEY).model("signs").show()
    daemon.client(READ_KEY).model("signs").delete().fails(403, "forbidden")
    daemon.client().model("signs").get().fails(401, "unauthorized")


def test_a_read_key_alone_lets_nobody_write(start_daemon):
    daemon = start_daemon(env={"ENGRAM_READ_KEY": READ_KEY})
    daemon.client().model("signs").put().fails(401, "unauthorized")
    daemon.client(READ_KEY).model("signs").put().fails(403, "forbidden", "ENGRAM_API_KEY")


FOREIGN = [{"Origin": "https://other.example"}, {"Origin": "null"},
           {"Origin": "http://localhost:1"}, {"Host": "rebound.example"},
           {"Host": "localhost.other.example"}, {"Host": "127.0.0.1.other.example:8080"},
           {"Host": "rebound.example", "Origin": "http://rebound.example"},
           {"Sec-Fetch-Site": "cross-site"}]


@pytest.mark.parametrize("headers", FOREIGN, ids=str)
def test_with_no_key_a_foreign_page_reaches_no_route(api, headers):
    for method, template in ROUTES:
        call(api, method, template, headers=headers).fails(403, "foreign_origin")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8080", "127.0.0.1:8080", "[::1]:8080"])
def test_with_no_key_our_own_page_is_admitted(api, host):
    api.get("/v1/models", headers={"Host": host, "Origin": f"http://{host}"}).ok()


def test_with_a_key_any_host_will_do_and_no_page_is_invited(guarded):
    headers = {"Host": "a.example", "Origin": "http://b.example"}
    reply = guarded.api.get("/v1/models", headers=headers)
    assert reply.status == 200 and "Access-Control-Allow-Origin" not in reply.headers


def make_certificate(folder):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=localhost", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-out", "cert.pem", "-keyout", "key.pem"],
                   cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem", folder / "key.pem"


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secure")
    cert, key = make_certificate(folder)
    with Daemon(folder, "--tls-cert", cert, "--tls-key", key,
                tls=ssl.create_default_context(cafile=cert)) as daemon:
        yield daemon


def handshake(daemon, version):
    context = ssl.create_default_context(cafile=daemon.folder / "cert.pem")
    context.set_ciphers("ALL:@SECLEVEL=0")  # or our own side would refuse the old versions
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        context.minimum_version = context.maximum_version = ssl.TLSVersion[version]
    with socket.create_connection(("127.0.0.1", daemon.port)) as plain:
        with context.wrap_socket(plain, server_hostname="127.0.0.1") as wrapped:
            return wrapped.version()


def test_tls_is_1_2_or_later(secure):
    assert [handshake(secure, name) for name in ("TLSv1_2", "TLSv1_3")] == ["TLSv1.2", "TLSv1.3"]
    for name in ("TLSv1", "TLSv1_1"):
        with pytest.raises(OSError) as refusal:
            handshake(secure, name)
        assert "NO_PROTOCOLS_AVAILABLE" not in str(refusal.value), "the daemon was never asked"


def test_tls_carries_large_bodies_both_ways(secure):
    model = secure.api.create(**zoo.settings("hamming"))
    zoo.teach(model, "hamming", 0, 3000).ok()
    assert len(model.export().splitlines()) == 3003
    assert run("health", "--listen", f"127.0.0.1:{secure.port}").returncode == 0


def test_a_key_that_is_not_the_certificates_is_refused(secure, tmp_path):
    ended = run("--listen", "127.0.0.1:0", "--tls-cert", secure.folder / "cert.pem", "--tls-key",
                make_certificate(tmp_path)[1], cwd=tmp_path)
    assert ended.returncode == 2 and "--tls-key" in ended.stderr
