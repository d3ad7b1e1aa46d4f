"""One browser for all the tests, and a daemon of its own for each."""
import contextlib
import itertools

import pytest

pytest.register_assert_rewrite("harness", "browser")

from browser import Page, start_chromium  # noqa: E402 (their asserts are rewritten on import)
from harness.daemon import Daemon  # noqa: E402
from harness.pictures import as_parts, examples  # noqa: E402


@pytest.fixture(scope="session")
def driver():
    with start_chromium() as chromium:
        yield chromium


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
def signs(page):
    """A default model that knows the example signs."""
    model = page.api.create("signs")
    model.train(parts=as_parts(examples()))
    return model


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
