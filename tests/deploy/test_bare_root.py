"""The image and the .deb, each on a Debian that has nothing else."""
import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest

from harness import ROOT
from harness.daemon import BINARY
from harness.videos import video
from support import KEY, Process, assert_taught, free_port, sh, teach

pytestmark = pytest.mark.xdist_group("bare root")

# Runs a command as process 1 in the root $1, which is read-only but for the volume $2.
CONTAINER = """
    mount --bind "$1" "$1"
    mount -t proc proc "$1/proc"
    mount --rbind /dev "$1/dev"
    mount --bind "$2" "$1/data"
    mount -o remount,bind,ro "$1"
    shift 2
    exec "$@"
"""


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """In memory, since roots are copied many times."""
    folder = tmp_path_factory.mktemp("roots")
    sh("mount", "-t", "tmpfs", "tmpfs", folder)
    yield folder
    sh("umount", "--recursive", "--lazy", folder)


@pytest.fixture(scope="module")
def base(scratch):
    """A tar of the least Debian, with this machine's apt sources."""
    tar = scratch / "base.tar"
    sources = sh("apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) $(COMPONENT)",
                 "Origin: Debian", "Identifier: Packages")
    release = sh("sh", "-c", ". /etc/os-release && echo $VERSION_CODENAME").strip()
    sh("mmdebstrap", "--variant=minbase", "--dpkgopt=force-unsafe-io",
       '--aptopt=Acquire::Languages "none"', release, tar, "-", input=sources,
       env={**os.environ, "TMPDIR": str(scratch)})
    return tar


class Image:
    """Built by buildah, and run as an engine would: `buildah run` has no read-only root, and
    makes no process 1."""

    def __init__(self, folder, base):
        def buildah(*arguments):
            env = {**os.environ, "BUILDAH_ISOLATION": "chroot", "TMPDIR": str(folder)}
            return sh("buildah", "--root", folder / "store", "--runroot", folder / "run",
                      "--storage-driver", "vfs", *arguments, env=env).strip()

        bare = buildah("from", "scratch")
        buildah("add", bare, base, "/")
        buildah("config", "--env", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", bare)
        buildah("commit", "--rm", bare, "localhost/base")
        buildah("bud", "--pull-never", "--format", "docker", "--build-arg", "BASE=localhost/base",
                "-t", "localhost/engram", ROOT)
        self.config = json.loads(buildah("inspect", "localhost/engram"))["Docker"]["config"]
        self.root = Path(buildah("mount", buildah("from", "--pull-never", "localhost/engram")))

    def new_volume(self, path):
        assert list(self.config["Volumes"]) == ["/data"]
        sh("cp", "-a", self.root / "data", path)
        return path

    def run(self, log_path, volume, command=None, **env):
        settings = [*self.config["Env"], *(f"{name}={value}" for name, value in env.items())]
        return Process(log_path, "unshare", "--mount", "--pid", "--fork", "sh", "-ec", CONTAINER,
                       "sh", self.root, volume, "env", "-i", *settings, "chroot",
                       f"--userspec={self.config['User']}", self.root,
                       *(command or self.config["Entrypoint"]))


@pytest.fixture(scope="module")
def image(scratch, base):
    return Image(scratch, base)


def first_process(container):
    pid = container.process.pid
    return Path("/proc", Path(f"/proc/{pid}/task/{pid}/children").read_text().strip())


def test_container_with_no_key_says_how_to_give_one(image, tmp_path):
    with image.run(tmp_path / "log", image.new_volume(tmp_path / "volume")) as container:
        assert container.wait() == 2
    assert "docker run -e ENGRAM_API_KEY=" in container.log


def test_new_container_recalls_from_the_old_volume(image, tmp_path):
    volume = image.new_volume(tmp_path / "volume")
    settings = {"ENGRAM_API_KEY": KEY, "ENGRAM_LISTEN": f"127.0.0.1:{free_port()}"}
    health = image.config["Healthcheck"]["Test"][1:]

    def status_of(*command):
        return image.run(tmp_path / "command.log", volume, command, **settings).wait()

    for exercise in (teach, assert_taught):
        with image.run(tmp_path / "log", volume, **settings) as container:
            exercise(container.client())
            assert status_of(*health) == 0
            assert status_of("engramd", "backup", f"/data/{exercise.__name__}.db") == 0

            daemon = first_process(container)
            assert f"NSpid:\t{daemon.name}\t1\n" in (daemon / "status").read_text()
            assert "Uid:\t10001\t" in (daemon / "status").read_text()
            os.kill(int(daemon.name), signal.SIGTERM)
            assert container.wait() == 0
        assert status_of(*health) == 1


def test_container_confines_its_converters_without_privileges(image, tmp_path):
    settings = {"ENGRAM_API_KEY": KEY, "ENGRAM_LISTEN": f"127.0.0.1:{free_port()}"}
    volume = image.new_volume(tmp_path / "volume")
    with image.run(tmp_path / "log", volume, **settings) as container:
        model = container.client().create("drive", kind="photo")
        assert model.train(video(np.zeros((1, 48, 64, 3))), background=True)["frame_count"] == 1
        svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><text y="9">5</text></svg>'
        assert model.train(svg, label="five")["added"] == 1
        os.kill(int(first_process(container).name), signal.SIGTERM)
        assert container.wait() == 0


def test_image_holds_no_compiler_and_no_source(image):
    assert not (image.root / "usr/bin/gcc").exists()
    assert not (image.root / "src").exists()


def test_deb_brings_all_that_the_daemon_needs(scratch, base, tmp_path):
    root = scratch / "root"
    root.mkdir()
    sh("tar", "xf", base, "-C", root)
    sh("cp", max(BINARY.parent.glob("engram_*.deb"), key=os.path.getmtime), root / "engram.deb")

    def apt_get(*arguments):
        sh("chroot", root, "apt-get", "-y", "--no-install-recommends", *arguments)

    apt_get("update")
    apt_get("install", "/engram.deb")
    enabled = root / "etc/systemd/system/multi-user.target.wants/engramd.service"
    assert enabled.is_symlink()

    sh("install", "-d", root / "var/lib/engram")
    with Process(tmp_path / "log", "chroot", root, "engramd", "--listen=127.0.0.1:0",
                 "--db=/var/lib/engram/engram.db") as daemon:
        teach(daemon.client())
        assert_taught(daemon.client())
        daemon.client().model("photos").post("/train", "<svg/>", label="a").fails(
            415, "unsupported_format", "librsvg2-bin")
        daemon.stop()

    apt_get("purge", "engram")
    assert not enabled.is_symlink()
    assert (root / "var/lib/engram/engram.db").exists()
