"""The pods of deploy/kubernetes as processes on loopback, with a folder for object storage."""
import contextlib
import shutil

from harness.client import Client
from harness.daemon import Daemon
from support import DEPLOY, KEY, Process, eventually, free_port, listens

FILES = DEPLOY / "kubernetes"


class Pod:
    """An engramd on a port that it keeps, beside the script that runs its Litestream."""

    def __init__(self, folder, store, *flags):
        self.folder = folder
        self.address = f"127.0.0.1:{free_port()}"
        self.daemon = Daemon(folder, "--listen", self.address, *flags, env={"ENGRAM_API_KEY": KEY})
        self.env = {"ENGRAM_DB": self.daemon.database, "REPLICA_URL": store.as_uri()}
        self.sidecar = None

    @property
    def api(self):
        return self.daemon.api

    def script(self, name):
        return Process(self.folder / f"{name}.log", "sh", FILES / name, env=self.env)

    def kill(self):
        if self.sidecar:
            self.sidecar.kill()
        if self.daemon.process:
            self.daemon.kill()

    def lose_disk(self):
        shutil.rmtree(self.folder)
        self.folder.mkdir()


class Writer(Pod):
    def start(self):
        restore = self.script("restore.sh")
        assert restore.wait() == 0, restore.log
        self.start_sidecar()
        self.daemon.start()

    def start_sidecar(self):
        self.sidecar = self.script("replicate.sh")

    @property
    def log(self):
        return self.folder / "engram.db-wal"

    def log_generation(self):
        """The salt of the write-ahead log, which changes whenever that starts anew."""
        with self.log.open("rb") as log:
            return log.read(24)[16:]


class Replica(Pod):
    def start(self):
        self.start_sidecar()
        self.daemon.start()

    def start_sidecar(self):
        """Starts it again, as Kubernetes would, while the store is still empty."""
        self.sidecar = self.script("follow.sh")
        eventually(self._follows)

    def _follows(self):
        if self.sidecar.process.poll() is not None:
            self.sidecar = self.script("follow.sh")
        return "entering follow mode" in self.sidecar.log


class Cluster(contextlib.ExitStack):
    """A writer, two replicas and nginx, of which `api` is a client."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        store = folder / "store"
        self.writer = Writer(folder / "writer", store, "--heartbeat=1")
        self.replicas = [Replica(folder / f"replica{number}", store, "--read-only",
                                 f"--writer-url=http://{self.writer.address}") for number in (1, 2)]
        self.api = None

    def start(self):
        for pod in (self.writer, *self.replicas):
            self.callback(pod.kill)
            pod.start()
        port = free_port()
        (self.folder / "nginx.conf").write_text(self._nginx_conf(port))
        # Its workers would otherwise become nobody, who may not enter our folder.
        nginx = self.enter_context(Process(
            self.folder / "nginx.log", "nginx", "-e", "stderr", "-p", self.folder, "-c",
            self.folder / "nginx.conf", "-g", f"user {self.folder.owner()};"))
        nginx.until(lambda: listens(port))
        self.api = Client(f"http://127.0.0.1:{port}", key=KEY)
        return self

    def _nginx_conf(self, port):
        """The committed file, with only its addresses changed."""
        text = (FILES / "nginx.conf").read_text()
        text = text.replace("listen 8080", f"listen 127.0.0.1:{port}")
        text = text.replace("engram-writer:8080", self.writer.address)
        while "engram-replicas:8080" in text:
            for replica in self.replicas:
                text = text.replace("engram-replicas:8080", replica.address, 1)
        return text
