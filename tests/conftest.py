"""Every test runs as a blank user, since tooldexd starts what it finds in config files."""

import gc
import inspect
import json
import os
import signal
from contextlib import ExitStack
from functools import cache, partial
from itertools import count

import hypothesis
import pytest

from tests.support.mocks import MockServer
from tests.support.waiting import eventually
from tooldexd.model.machine import Machine

# All else is dropped: credentials, proxies, and the variables that move a client's config folder.
KEPT_VARIABLES = {"PATH", "CI", "TMPDIR", "UPDATE_DOCS", "PYTEST_CURRENT_TEST", "PYTEST_VERSION"}
CORPUS = os.environ.get("TOOLDEX_CORPUS") and os.path.realpath(os.environ["TOOLDEX_CORPUS"])


# A test is marked `slow` if it uses one of these fixtures, directly or through another, or if its
# module imports one of these helpers, or from one. `command` can start a daemon as a process.
SLOW_FIXTURES = {"start_daemon", "run_daemon", "browser", "mock", "runners"}
SLOW_HELPERS = {
    "tests.demo.running",
    "tests.support.daemons.command",
    "tests.support.downloads",
    "tests.support.installs",
    "tests.support.real_servers",
}


def pytest_addoption(parser):
    parser.addoption("--max-examples", type=int, help="cap the examples of each Hypothesis test")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Mark the tests that `make test-fast` leaves out, before `-m` selects by marker."""
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames) or _imports_slow_helper(item.module):
            item.add_marker(pytest.mark.slow)
        if config.option.max_examples and hypothesis.is_hypothesis_test(item.function):
            _cap_examples(item.function, config.option.max_examples)


@cache
def _imports_slow_helper(module):
    names = set()
    for name, value in vars(module).items():
        if origin := inspect.getmodule(value):
            names |= {origin.__name__, f"{origin.__name__}.{name}"}
    return bool(names & SLOW_HELPERS)


def _cap_examples(test, limit):
    """Lower a test's own `max_examples`, which no Hypothesis profile can override."""
    own = test._hypothesis_internal_use_settings
    capped = hypothesis.settings(own, max_examples=min(own.max_examples, limit))
    test._hypothesis_internal_use_settings = capped


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keep the garbage collector from going through the imported modules again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_configure():
    # A background job ignores Ctrl-C, and so would the commands that tests send it to.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Make a scratch home the working folder, and point a clean environment at it."""
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    for name in os.environ.keys() - KEPT_VARIABLES:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("TOOLDEX_SYSTEM_ROOT", str(tmp_path.resolve() / "system"))
    monkeypatch.setenv("TOOLDEX_NOTIFY_DESKTOP", "false")
    # Nothing listens there, so that no test can reach the real OSV.
    monkeypatch.setenv("TOOLDEX_OSV_URL", "http://127.0.0.1:9")
    # The same layout on Linux and macOS.
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / ".local/state"))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def machine(home):
    return Machine(home=home, environ=dict(os.environ), system_root=home.parent / "system")


@pytest.fixture
def corpus():
    """Return the folder of real tool lists. They belong to their authors, so are kept elsewhere."""
    if not CORPUS:
        pytest.skip("TOOLDEX_CORPUS is not set")
    return CORPUS


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def mock(tmp_path):
    """Makes a MockServer from a name, its tools and how it is to behave."""
    return partial(MockServer, tmp_path.resolve() / "mocks")


@pytest.fixture
def start_daemon(home):
    """Starts a daemon in a thread. Takes `Roots`, and settings as keywords."""
    from tests.support.daemons import ThreadDaemon

    with ExitStack() as stack:

        def start(*args, **settings):
            daemon = ThreadDaemon(*args, **settings)
            stack.callback(daemon.stop)
            return daemon

        yield start


@pytest.fixture
def run_daemon(home, tmp_path):
    """Starts `tooldexd run` as a process. Takes its arguments, and those of Popen."""
    from tests.support.daemons import ProcessDaemon

    with ExitStack() as stack:
        numbers = count()

        def start(*args, **options):
            daemon = ProcessDaemon(tmp_path / f"daemon-{next(numbers)}.log", *args, **options)
            stack.callback(daemon.stop)
            return daemon

        yield start


@pytest.fixture
def alerting(start_daemon, tmp_path):
    """Starts daemons whose `alerts()` returns those that their command got."""
    from tests.support.daemons import waiting_alerts

    inbox = tmp_path / "inbox"
    inbox.touch()

    def start(*roots, **settings):
        argv = ["sh", "-c", '{ cat; echo; } >> "$0"', str(inbox)]
        daemon = start_daemon(*roots, notify_command=argv, **settings)

        def alerts():
            eventually(lambda: not waiting_alerts(daemon))
            return [json.loads(line) for line in inbox.read_text().splitlines() if line]

        daemon.alerts = alerts
        return daemon

    return start


@pytest.fixture
def runners(tmp_path):
    """Gives the real package runners, pointed at a registry on loopback."""
    from tests.support.registry import Registry
    from tests.support.runners import Runners

    with Registry() as registry:
        yield Runners(registry, tmp_path.resolve() / "runners")


@pytest.fixture
def osv():
    from tests.support.osv import serving_osv

    with serving_osv() as server:
        yield server
