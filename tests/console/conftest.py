"""One browser for all the tests, and a daemon of its own for each."""
import contextlib
import itertools
import shutil

import pytest

pytest.register_assert_rewrite("harness", "browser")

from browser import Page, start_chromium, start_firefox  # noqa: E402 (see the line above)
from harness.daemon import Daemon  # noqa: E402
from harness.models import settled  # noqa: E402
from harness.pictures import as_parts, examples, tar  # noqa: E402
from proxy import Proxy  # noqa: E402
from scenes import yolo_dataset  # noqa: E402


def running(start, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with start(downloads) as browser:
        browser.downloads = downloads
        yield browser


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    yield from running(start_chromium, tmp_path_factory)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    yield from running(start_firefox, tmp_path_factory)


@pytest.fixture
def console_of(driver, tmp_path):
    """A function from Daemon's arguments to a Page. Any error in the browser fails the test."""
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:
        def start(*flags, **options):
            daemon = Daemon(tmp_path / f"daemon{next(numbers)}", *flags, **options)
            return Page(driver, stack.enter_context(daemon))

        yield start
        messages = driver.get_log("browser")
        driver.get("about:blank")
        driver.get_log("browser")
    assert messages == []


@pytest.fixture
def page(console_of):
    return console_of()


@pytest.fixture
def proxy(page):
    """Puts the page behind a proxy, under a prefix."""
    with Proxy(page.daemon) as between:
        page.url = between.url
        yield between
        page.driver.get("about:blank")  # or a request could find the proxy gone


@pytest.fixture
def phone(driver):
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": 340, "height": 700, "deviceScaleFactor": 1, "mobile": False})
    yield
    driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@pytest.fixture
def camera(page):
    """A photo model that knows the example signs as crops, so it has no detector to fit."""
    model = page.api.create("camera", kind="photo")
    model.train(parts=as_parts(examples()), label_from="name", drawing=False)
    return model


@pytest.fixture
def signs(page):
    """A default model that knows the example signs."""
    model = page.api.create("signs")
    model.train(parts=as_parts(examples()))
    return model


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("fitted")) as daemon:
        model = daemon.api.create("m", kind="photo")
        model.train(tar(yolo_dataset()))
        settled(model)
    return daemon.database


@pytest.fixture
def road(page, fitted):
    """A model that knows the dataset. Its database is copied, since a fit takes long."""
    page.daemon.stop()
    shutil.copy(fitted, page.daemon.database)
    page.url = page.daemon.start().url
    return page.api.model("m")


@pytest.fixture
def road_without_stop(road):
    """It finds a stop sign but cannot name it, since two labels fit equally well."""
    for example in road.listed("patterns", label="stop")[::2]:
        road.patch(f"/patterns/{example['id']}", {"label": "twin"}).ok()
    return settled(road)


@pytest.fixture
def write_files(tmp_path):
    """A function that writes {path: bytes} under a folder, and returns the folder."""
    def write(files):
        for path, content in files.items():
            file = tmp_path / "files" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        return tmp_path / "files"

    return write
