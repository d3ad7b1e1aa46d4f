"""Fixtures and options of the black-box tests."""
import contextlib
import itertools
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness.daemon import Daemon  # noqa: E402 (its asserts are rewritten on import)


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="the measuring data, for the tests marked `data`")
    parser.addoption("--slow", action="store_true", help="also run the tests marked `slow`")


def pytest_collection_modifyitems(config, items):
    off = [marker for marker in ("data", "slow") if not config.getoption(marker)]
    left_out = [item for item in items if any(map(item.get_closest_marker, off))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session")
def data(request):
    return request.config.getoption("data").resolve()


@pytest.fixture(scope="session")
def shared_daemon(tmp_path_factory):
    """A daemon with default settings, which no test may stop or restart."""
    with Daemon(tmp_path_factory.mktemp("shared")) as running:
        yield running


@pytest.fixture(scope="session")
def api(shared_daemon):
    """A client of the shared daemon. `api.create(**settings)` makes a model for one test."""
    return shared_daemon.api


@pytest.fixture
def start_daemon(tmp_path):
    """A function that starts a private daemon, given Daemon's arguments after the folder."""
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(
            Daemon(tmp_path / f"daemon{next(numbers)}", *flags, **options))


@pytest.fixture
def daemon(start_daemon):
    """A private daemon with default settings."""
    return start_daemon()
